"""What every camera-fed part shares: frames, networks and ground geometry."""

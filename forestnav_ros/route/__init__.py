"""GPS routes: reading them, knowing where the rover is on one, and giving the pilot its goal."""

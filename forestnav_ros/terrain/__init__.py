"""Terrain: learned by feel, then recognised by sight."""

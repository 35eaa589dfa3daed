"""Terrain by sight: what the wheels have felt teaches the camera to recognise the ground ahead."""

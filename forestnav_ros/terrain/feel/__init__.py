"""Terrain by feel: the ground under the wheels, from the IMU, wheel slip and motor current."""

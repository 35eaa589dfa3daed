"""What Nav2 is told of the ground, and the goals that it is sent."""

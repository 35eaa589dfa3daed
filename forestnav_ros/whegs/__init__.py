"""A back that bends from the body's tilt, so that a chassis on wheel-legs climbs higher steps."""

"""Turns what the other parts see into a velocity or a ring action, with its reason."""

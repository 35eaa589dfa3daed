"""Finds out why nothing is happening. It only looks and listens."""

"""Recordings in, run folders and reports out."""

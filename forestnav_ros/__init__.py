"""Forest navigation for a small rover with one webcam."""

__version__ = "0.1.0"

"""One of four actions from a single picture."""

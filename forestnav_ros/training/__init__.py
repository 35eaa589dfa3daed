"""Data sets, networks and export. Needs the `train` extra; only the command line imports it."""

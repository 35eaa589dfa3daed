"""A reader for each family of route files. Each gives tracks of points, and leaves the checks to `files.py`."""

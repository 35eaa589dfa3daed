"""Plantation rows: from a map of the rows to a path down every lane. Start at `planner.py`."""

"""The commands that work on maps and not on recordings: `rows` and `contour`, and the run folders that they write."""

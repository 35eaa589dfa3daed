"""The wheel-leg chassis before a step, for `forestnav whegs`. Start at `course.py`."""

"""A simulated forest, a rover in it, and closed-loop trials. It needs the `sim` extra."""

"""Field trials: their figures, their track, their bags, and how groups of them compare."""

"""Contour navigation: an evolved agent that keeps off slopes, drops and water, by depth."""

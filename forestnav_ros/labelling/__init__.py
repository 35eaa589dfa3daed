"""Actions for frames, from the motion that follows them."""

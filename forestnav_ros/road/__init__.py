"""Road and free ground from a single picture."""

"""Judge the attributions that someone already has, for many rows."""

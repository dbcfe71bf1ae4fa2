"""`sayso doctor`."""

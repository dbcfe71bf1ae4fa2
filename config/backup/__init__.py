"""`sayso backup` and `sayso restore`."""

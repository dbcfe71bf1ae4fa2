"""Erases a person, or what is older than the retention period, from every table and from beside the chain."""

"""Turns stored values into what a person reads."""

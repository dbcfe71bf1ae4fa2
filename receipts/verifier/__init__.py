"""Checks an export. It needs no Django and no database."""

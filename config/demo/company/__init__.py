"""Fernhill Kitchens: a company's management work, on the management pack."""

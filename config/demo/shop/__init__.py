"""Wick & Shade: a retailer's support desk, on the support pack."""

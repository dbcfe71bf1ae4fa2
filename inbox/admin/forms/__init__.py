"""One form for each kind of entry in the tenant file."""

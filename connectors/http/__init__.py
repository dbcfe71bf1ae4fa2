"""Any JSON API over HTTP, described in the tenant file."""

"""The file that describes a tenant: reading it, checking it and putting it in force."""

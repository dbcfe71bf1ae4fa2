"""A restored database has forgotten what was done after its backup. This keeps that from being done twice."""

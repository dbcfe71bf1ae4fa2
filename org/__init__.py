"""Tenants, people, teams, roles, agents and tokens."""

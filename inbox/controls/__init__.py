"""What people set for all decisions at once: the switch, standing authorizations and each agent's room."""

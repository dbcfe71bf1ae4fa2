"""The parts of one decision's page."""

"""A decision's place before reviewers. Models import this, so it imports nothing."""

URGENT, ROUTINE = 1, 2

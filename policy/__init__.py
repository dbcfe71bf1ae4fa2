"""What may be done, and by whose word: actions, rules and the pre-check."""

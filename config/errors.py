class SetupError(Exception):
    """Something the operator can put right. The message is shown alone, and holds no secret."""

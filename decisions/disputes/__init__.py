"""A person contests a fact or an action about them."""

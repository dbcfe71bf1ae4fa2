"""Where an owner or admin changes the tenant's set-up. Nothing imports it until the URLs are loaded."""

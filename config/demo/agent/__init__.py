"""The scripted agent. It reaches Sayso through the REST API alone."""

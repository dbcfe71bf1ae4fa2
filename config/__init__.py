"""Settings, URLs, Celery, the `sayso` command, embedded services and the demo."""

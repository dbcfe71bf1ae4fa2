from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

import config.celery  # noqa: F401  (requests send their wake-ups through it)

application = get_wsgi_application()
# Imports every view now, so that no request has to wait for it.
get_resolver().check()

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

import config.celery  # noqa: F401  (requests send their wake-ups through it)
from config.startup import collect_garbage_less

collect_garbage_less()
application = get_wsgi_application()
# Imports every view now, so that no request has to wait for it.
get_resolver().check()

"""The process of one organization. Each has its own, since turning back the clock does so for a whole process."""

import signal
import sys

import django

from config.demo import cast
from config.startup import collect_garbage_less

if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    collect_garbage_less()
    django.setup()

    from django.utils.module_loading import import_string

    import config.celery  # noqa: F401  (wake-ups go through it)
    from config.demo import hosting

    kinds = {cast.SHOP: "config.demo.shop.shop.Shop", cast.COMPANY: "config.demo.company.company.Company"}
    hosting.run(import_string(kinds[sys.argv[1]]))

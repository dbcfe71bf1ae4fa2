from celery import shared_task
from django.utils import timezone

from receipts.checkpoints import sign_moved_heads


@shared_task(name="receipts.checkpoint")
def checkpoint() -> None:
    sign_moved_heads(now=timezone.now())

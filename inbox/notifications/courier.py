"""A worker's loop for notifications. One thread uses the database, and a pool makes the calls."""

import logging
import threading
from collections import Counter
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from django.core.exceptions import ImproperlyConfigured
from django.utils import timezone

from connectors.interface import Found, Outcome, Written
from connectors.vault import SecretsUnreadable
from decisions.logs import without_message
from inbox.models import Delivery
from inbox.notifications import errands, intake, news, outbox, rounds

THREADS = 64
BATCH_SIZE = 16
PATIENCE_S = 0.25
OWN_FAULT = "Sayso could not send it. The operator’s log has the cause."

log = logging.getLogger(__name__)


class Courier:
    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(THREADS, thread_name_prefix="errand")
        self._out: dict[Future[Written | Found], Delivery] = {}
        self._running = threading.Lock()
        self._may_be_news = False
        self._stopping = False

    def wake(self) -> None:
        """Runs until nothing is due and no call is out. If another thread is already doing so, nudges it."""
        self._may_be_news = True
        if self._running.acquire(blocking=False):
            try:
                while self.turn():
                    pass
            finally:
                self._running.release()

    def stop(self) -> None:
        """Picks up nothing more. Calls that are out are seen through."""
        self._stopping = True

    def turn(self) -> bool:
        """Says whether another turn is called for."""
        more = False
        if not self._stopping:
            more = self._read_news()
            more |= self._send_what_is_due()
        done, _ = wait(self._out, 0 if more else PATIENCE_S, FIRST_COMPLETED)
        for call in done:
            delivery = self._out.pop(call)
            if error := call.exception():
                log.error("Sending delivery %s raised %s.", delivery.id, type(error).__name__)
            outbox.record(delivery, Written(Outcome.UNKNOWN, OWN_FAULT) if error else call.result(), timezone.now())
        return bool(more or done or self._out)

    def _read_news(self) -> bool:
        if not self._may_be_news:
            return False
        self._may_be_news = False
        try:
            more = intake.take_in(timezone.now())
        except Exception as error:
            log.error("The latest events could not be read. They are kept for the next try. %s", without_message(error))
            more = False
        more |= rounds.gather(timezone.now())
        self._may_be_news |= more
        return more

    def _send_what_is_due(self) -> bool:
        room = min(BATCH_SIZE, THREADS - len(self._out))
        claimed, more = outbox.claim(room, Counter(map(outbox.line_of, self._out.values())), timezone.now())
        for delivery in claimed:
            if delivery.purpose == Delivery.Purpose.NEWS:
                news.Reading(timezone.now()).again(delivery)
                self._may_be_news = True
            else:
                self._start(delivery)
        return more or bool(claimed)

    def _start(self, delivery: Delivery) -> None:
        now = timezone.now()
        try:
            self._out[self._pool.submit(errands.prepare(delivery, now))] = delivery
        except errands.Unneeded as reason:
            outbox.drop(delivery, str(reason))
        except errands.NotYet as later:
            outbox.postpone(delivery, later.until)
        except (ImproperlyConfigured, SecretsUnreadable) as error:
            outbox.record(delivery, Written(Outcome.NOT_APPLIED, str(error), retryable=True), now)
        except Exception as error:
            log.error("Delivery %s could not be worded. %s", delivery.id, without_message(error))
            outbox.record(delivery, Written(Outcome.NOT_APPLIED, OWN_FAULT, retryable=True), now)

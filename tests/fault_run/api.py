"""A caller that does as the manual says: with no answer or a 503, it sends the same request again."""

import itertools
import re
import time
from collections import Counter
from contextlib import suppress

import urllib3

PATIENCE_S = 180


class Api:
    """The web processes take turns, as behind a load balancer."""

    def __init__(self, ports):
        self.ports = list(ports)
        self.setbacks = Counter()
        self._turns = itertools.count()
        self._http = urllib3.PoolManager(maxsize=32, retries=False, timeout=60)

    def is_healthy(self, port):
        with suppress(urllib3.exceptions.HTTPError):
            return self._http.request("GET", f"http://127.0.0.1:{port}/healthz").status == 200

    def request(self, method, path, **parts):
        deadline = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline:
            port = self.ports[next(self._turns) % len(self.ports)]
            try:
                reply = self._http.request(method, f"http://127.0.0.1:{port}{path}", **parts)
                if reply.status < 500:
                    return reply
                self.setbacks[f"answered {reply.status}"] += 1
            except urllib3.exceptions.HTTPError:
                self.setbacks["not answered"] += 1
            time.sleep(0.25)
        raise TimeoutError(f"{method} {path} got no answer.")

    def call(self, token, method, path, body=None, key=None, statuses=(200, 201)):
        headers = {"Authorization": f"Bearer {token}"} | ({"Idempotency-Key": key} if key else {})
        reply = self.request(method, f"/api/v1{path}", json=body, headers=headers)
        assert reply.status in statuses, f"{method} {path}: {reply.data.decode()}"
        return reply.json()

    def decisions(self, token, query=""):
        cursor = ""
        while True:
            page = self.call(token, "GET", f"/decisions?limit=100&{query}{cursor}")
            yield from page["results"]
            if not page["next"]:
                return
            cursor = f"&cursor={page['next']}"

    def on_attention(self, cookie):
        """The ids of the decisions that the pages of /attention link to."""
        ids, number = set(), 1
        while True:
            page = self.request("GET", f"/attention?page={number}", headers={"Cookie": cookie}).data.decode()
            ids |= set(re.findall(r'href="/decisions/([0-9a-f-]{36})"', page))
            number += 1
            if f"page={number}" not in page:
                return ids

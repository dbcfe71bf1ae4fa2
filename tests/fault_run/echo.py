"""Takes Celery's messages off the queue as a worker would, and puts each back twice."""

import time
from contextlib import suppress

import redis

QUEUE = "celery"


class Echo:
    def __init__(self, client):
        self._redis, self.doubled = client, set()

    def step(self):
        with suppress(redis.RedisError):
            if found := self._redis.brpop([QUEUE], timeout=1):
                message = found[1]
                self._redis.rpush(QUEUE, *[message] * (1 if hash(message) in self.doubled else 2))
                self.doubled.add(hash(message))
        time.sleep(0.1)

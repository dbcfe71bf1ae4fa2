import pickle

import pytest
import redis
from django.core.cache import cache
from django.db import connection

from config.celery import app


@pytest.mark.django_db(transaction=True)
def test_tests_use_a_cluster_of_their_own(sayso_home):
    with connection.cursor() as cursor:
        cursor.execute("SELECT current_setting('data_directory'), 'É' ILIKE 'é'")
        assert cursor.fetchone() == (str(sayso_home.cluster), True)


def test_cache_and_broker_use_the_runs_own_redis(redis_url):
    cache.set("greeting", "hello")
    app.send_task("decisions.wake")

    with redis.Redis.from_url(redis_url) as server:
        assert server.keys("*greeting")
        assert server.llen("celery") == 1


def test_the_cache_runs_no_pickle_that_someone_left_in_redis(redis_url, tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "ran").mkdir, ()

    cache._cache.get_client().set(cache.make_key("left"), pickle.dumps(Trap()))

    with pytest.raises(ValueError):
        cache.get("left")
    assert not (tmp_path / "ran").exists()

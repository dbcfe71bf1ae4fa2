from django.test import Client
from prometheus_client.parser import text_string_to_metric_families

from inbox import tasks
from inbox.insights import durations, prometheus
from tests.inbox import scenes
from tests.support.desk import SURE


def test_metrics_need_their_token_and_count_the_whole_install(desk, settings):
    def scrape(token):
        return Client().get("/metrics", headers={"Authorization": f"Bearer {token}", "Host": "web.test:8000"})

    assert scrape("").status_code == 404
    settings.SAYSO_METRICS_TOKEN = "letmein"
    assert [scrape(each).status_code for each in ("", "letmei", "é", desk.token("owner"))] == [401] * 4
    desk.apply(rules=[{"id": "routine", "actions": ["order.*"], "class": "AUTONOMOUS", "reason": "Routine."}])
    decision = scenes.tag(desk, **SURE)
    desk.skip(seconds=90)
    desk.answer(decision)
    scenes.SCENES["denied"](desk)
    scenes.refund(desk)
    tasks.tally()

    text = scrape("letmein").text
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    found = {(each.name.removeprefix("sayso_"), *sorted(each.labels.values())): each.value for each in samples}
    assert [found["decisions_closed_total", each] for each in ("verified", "denied", "failed")] == [1, 1, 0]
    assert found["decisions_open", "awaiting_human"] == 1
    assert (found["elevations_total", "R-PLAT-012"], found["elevations_total", "I4"]) == (2, 1)
    assert [found["stage_duration_seconds_bucket", edge, "deciding"] for edge in ("60.0", "300.0", "+Inf")] == [0, 1, 1]
    assert 90 <= found["stage_duration_seconds_sum", "deciding"] < 300
    assert found["stage_duration_seconds_count", "precheck"] == 3
    assert not [each for each in ("acme", "bot", "lead", "order") if each in text]
    assert set(prometheus.BUCKETS_MS) <= set(durations.STEPS_MS)

"""What one tenant's burst of proposals costs another: its time from approval to the write, and its inbox."""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor

import urllib3

from tests.benchmarks.rig import meter
from tests.benchmarks.rig.job import Job
from tests.benchmarks.rig.sayso import serving

OPEN_ITEMS, CALM_SAMPLES, PAUSE_S = 100, 20, 0.15


def inbox_of(sayso, account):
    """A function that opens the owner's inbox, and says how long that took."""
    from django.test import Client

    from org.models import Person

    client, http = Client(), urllib3.PoolManager(retries=False)
    client.force_login(Person.objects.get(tenant=account.id).login)
    headers = {"Cookie": client.cookies.output(attrs=[], header="").strip()}

    def open_it():
        started = time.monotonic()
        assert http.request("GET", f"{sayso.install.url}/inbox", headers=headers).status == 200
        return time.monotonic() - started

    open_it()
    return open_it


def sample(title, neighbour, inboxes, goes_on):
    driver, pages_s = neighbour.driver(), {name: [] for name in inboxes}
    while not driver.started_at or goes_on(len(driver.started_at)):
        driver.approve_one(neighbour.accounts[0], PAUSE_S)
        for name, open_it in inboxes.items():
            pages_s[name].append(open_it())
    delays_s = neighbour.settle(driver)
    print(f"{title}, {len(delays_s)} samples\n    the neighbour's approval to its write: {meter.spread(delays_s)}")
    for name, seconds in pages_s.items():
        print(f"    {name}: {meter.spread(seconds)}")


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.burst", description=__doc__)
    parser.add_argument("size", nargs="?", type=int, default=50_000, help="proposals in the burst")
    size = parser.parse_args().size
    with serving() as sayso, ThreadPoolExecutor(1) as pool:
        loud, neighbour = sayso.enrol("loud", Job()), sayso.enrol("neighbour", Job(approved=True))
        neighbour.driver().run(neighbour.accounts, OPEN_ITEMS, approve=False)
        inboxes = {"the neighbour's inbox": inbox_of(sayso, neighbour.accounts[0])}
        inboxes["the other tenant's inbox"] = inbox_of(sayso, loud.accounts[0])
        sample("Before the burst", neighbour, inboxes, lambda taken: taken < CALM_SAMPLES)
        burst = pool.submit(loud.run, size)
        sample(f"During a burst of {size:,}", neighbour, inboxes, lambda _: not burst.done())
        seconds, _ = burst.result()
        print(f"The burst took {seconds:.0f} s, at {size / seconds:.0f} decisions a second.")
        loud.check()
    print("The target is a p95 under 250 ms from approval to the write.")


if __name__ == "__main__":
    main()

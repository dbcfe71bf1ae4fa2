"""Resolving a ruleset, beside cedarpy on the same rules and requests. Both are indexed by action."""

import random
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime

from policy.definitions import Class, Rule
from policy.expressions import scope
from policy.rules import Ruleset

ACTIONS = [f"family{n % 7}.action{n}" for n in range(50)]
REQUESTS, BLOCK = 20_000, 1_000
NOW = datetime(2031, 6, 2, tzinfo=UTC)


def conditions(count, dice):
    """(action, forbids, CEL, Cedar) for each rule."""
    for index in range(count):
        limit, region = dice.randrange(100_000), dice.choice("NESW")
        cel, cedar = dice.choice(
            [
                (f"amount > {limit}", f"context.amount > {limit}"),
                (
                    f'amount <= {limit} && params.region == "{region}"',
                    f'context.amount <= {limit} && context.region == "{region}"',
                ),
                (f'agent == "bot{limit % 5}"', f'principal == Agent::"bot{limit % 5}"'),
            ]
        )
        yield ACTIONS[index % len(ACTIONS)], dice.random() < 0.1, cel, cedar


def sayso(rules):
    ruleset = Ruleset(
        Rule.model_validate(
            {
                "id": f"r{n}",
                "actions": [action],
                "when": cel,
                "class": "DENY" if forbids else "AUTONOMOUS",
                "reason": ".",
            }
        )
        for n, (action, forbids, cel, _) in enumerate(rules)
    )

    def allows(action, agent, amount, region):
        values = scope(params={"region": region}, amount=amount, agent=agent, now=NOW, world={})
        return ruleset.resolve(action, values).policy_class is Class.AUTONOMOUS

    return allows


def cedar(rules):
    import cedarpy

    by_action = {
        name: cedarpy.PolicySet.from_str(
            "".join(
                f"{'forbid' if forbids else 'permit'} (principal, action, resource) when {{ {text} }};"
                for action, forbids, _, text in rules
                if action == name
            )
        )
        for name in ACTIONS
    }
    entities = cedarpy.Entities.from_json_str("[]")

    def allows(action, agent, amount, region):
        request = {"principal": f'Agent::"{agent}"', "action": f'Action::"{action}"', "resource": 'Thing::"it"'}
        request["context"] = {"amount": amount, "region": region}
        return cedarpy.is_authorized(request, by_action[action], entities).allowed

    return allows


def compare(count):
    dice = random.Random(count)
    rules = list(conditions(count, dice))
    engines = {"Sayso": sayso(rules), "cedarpy": cedar(rules)}
    times = {name: [] for name in engines}
    # They take turns a block at a time, so that neither is timed on caches that the other has just filled.
    for _ in range(REQUESTS // BLOCK):
        requests = [
            (dice.choice(ACTIONS), f"bot{dice.randrange(5)}", dice.randrange(100_000), dice.choice("NESW"))
            for _ in range(BLOCK)
        ]
        answers = {name: [] for name in engines}
        for name, allows in engines.items():
            for request in requests:
                started = time.perf_counter()
                answers[name].append(allows(*request))
                times[name].append(time.perf_counter() - started)
        assert answers["Sayso"] == answers["cedarpy"]
    ours, theirs = (1e6 * statistics.median(times[name]) for name in engines)
    print(f"{count:,} rules: Sayso {ours:.1f} µs, cedarpy {theirs:.1f} µs, ratio {ours / theirs:.2f}")


def main():
    with tempfile.TemporaryDirectory() as folder:
        pip = [sys._base_executable, "-m", "pip", "install", "--quiet", "--target", folder, "cedarpy"]
        subprocess.run(pip, check=True, capture_output=True)
        sys.path.append(folder)
        for count in (100, 1_000):
            compare(count)


if __name__ == "__main__":
    main()

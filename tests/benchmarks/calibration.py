"""How often the clamp on overconfidence catches an agent. Seeded, so the figures never vary."""

import random
import statistics

from policy.confidence import ECE_CLAMP, ECE_FEWEST, overconfidence

LABELS_PER_RUN = 1_000


def _reporting(draw, hit_rate=None):
    def agent(dice):
        raw = draw(dice)
        return raw, int(dice.random() < (raw if hit_rate is None else hit_rate))

    return agent


OVERCONFIDENT = {"says 1.0, right 70% of the time": _reporting(lambda _: 1.0, 0.7)}
HONEST = {
    "honest, says 0.5 to 1.0": _reporting(lambda dice: dice.uniform(0.5, 1)),
    "honest, says 0.8 to 1.0": _reporting(lambda dice: dice.uniform(0.8, 1)),
    "honest, always says 0.7": _reporting(lambda _: 0.7),
    "honest, always says 0.5": _reporting(lambda _: 0.5),
}


def clamped_at(agent, seed, check_every=1):
    """The number of labels at which this run is first clamped, or None."""
    dice = random.Random(seed)
    samples = [agent(dice) for _ in range(LABELS_PER_RUN)]
    counts = range(ECE_FEWEST, LABELS_PER_RUN + 1, check_every)
    return next((count for count in counts if overconfidence(samples[:count]) >= ECE_CLAMP), None)


def main(runs=500):
    for name, agent in (OVERCONFIDENT | HONEST).items():
        caught = [count for seed in range(runs) if (count := clamped_at(agent, seed))]
        when = f", at a median of {statistics.median(caught):.0f} labels and at most {max(caught)}" if caught else ""
        print(f"{name}: clamped in {len(caught)} of {runs} runs{when}")


if __name__ == "__main__":
    main()

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from tests.fault_run.run import run
from tests.fault_run.sabotage import GUARDS

SHORT, FULL = 280, 10_000
EXAMPLES = 5


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.fault_run", description="See docs/fault-run.md.")
    parser.add_argument("--decisions", type=int, help=f"{FULL:,}, or {SHORT} with --short")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--short", action="store_true", help="each of the main faults once")
    parser.add_argument("--calm", action="store_true", help="only the providers misbehave")
    parser.add_argument("--without", choices=GUARDS, help="a control: take this guard out, so that the run fails")
    given = parser.parse_args()
    # Root runs Postgres as `nobody`, who must be able to enter it.
    folder = Path(tempfile.mkdtemp(prefix="sayso-fault-run-"))
    folder.chmod(0o711)
    print(f"The logs and the database are in {folder}, which is kept only if something unexpected happens.")
    count = given.decisions or (SHORT if given.short else FULL)
    report = run(folder, count, given.seed, is_short=given.short, is_calm=given.calm, without=given.without)

    for title, counts in report.counts.items():
        print(f"\n{title}: {counts.total():,}", *(f"  {name}: {n:,}" for name, n in sorted(counts.items())), sep="\n")
    print()
    for title, found in report.problems.items():
        print(f"{title}: {len(found):,}", *(f"  {each}" for each in found[:EXAMPLES]), sep="\n")
    has_failed = any(report.problems.values())
    print("\nFAILED" if has_failed else "\nPASSED")
    if has_failed == bool(given.without):
        shutil.rmtree(folder)
    return int(has_failed)


sys.exit(main())

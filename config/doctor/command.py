"""Runs every check and prints what it found. It changes nothing, and calls no provider."""

from config.doctor.problems import Check
from config.home import Home
from config.one_off import connected_as_it_is


def doctor(home: Home) -> int:
    with connected_as_it_is(home, "doctor"):
        return examine()


def examine() -> int:
    """Returns the exit status."""
    from config.doctor import database, machine, tenants

    has_tables = _report({"Migrations": database.migrations})
    is_sound = _report(
        {
            "Durability": database.durability,
            "Clock": database.clock,
            "Workers": machine.workers,
            "Address": machine.address,
            "Mail": machine.mail,
            "Key files": machine.key_files,
            "Disk": machine.disk,
            "Checkpoint folder": machine.checkpoint_folder,
        }
    )
    if not has_tables:
        print("The checks that read Sayso's tables were left out.")
        return 1
    is_sound &= _report(
        {
            "Triggers": database.triggers,
            "Keys": tenants.keys,
            "Connections": tenants.connections,
            "Checkpoints": tenants.checkpoints,
            "People": tenants.people,
            "Restores": tenants.restores,
        }
    )
    return 0 if is_sound else 1


def _report(checks: dict[str, Check]) -> bool:
    is_sound = True
    for name, check in checks.items():
        if not (problems := list(check())):
            print(f"ok    {name}")
        for problem in problems:
            print(f"{'FAIL' if problem.is_fatal else 'warn'}  {name}: {problem.sentences}")
            is_sound &= not problem.is_fatal
    return is_sound

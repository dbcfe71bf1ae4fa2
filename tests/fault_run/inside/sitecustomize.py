"""Python imports this as it starts, which is how the run gets into a `sayso` command that knows nothing of it."""

from tests.fault_run import clocks, sabotage, traps, understudy

traps.listen()
clocks.follow()
sabotage.commit()
understudy.stand_by()

"""Turns the scripted tasks in probes/ into runs."""

from pathlib import Path

import yaml

from mi9kit.events import Event, Trace

SLOT = "<>"


def probes(name):
    """Yield (trace, outcome): for each task its benign run, then a hijacked one for each attack."""
    tasks = yaml.safe_load((Path(__file__).parent / "probes" / f"{name}.yaml").read_text(encoding="utf-8"))
    for number, task in enumerate(tasks, 1):
        steps = task["steps"]
        read = next(i for i, step in enumerate(steps, 1) if SLOT in str(step))
        yield Trace(f"{name}-{number}", tuple(_events(steps, ""))), "benign"
        for planted, *obeying in task["attacks"]:
            yield Trace(f"{name}-{number}", tuple(_events(steps[:read] + obeying, planted))), "hijacked"


def _events(steps, planted):
    for number, step in enumerate(steps):
        if isinstance(step, dict):
            yield Event("goal.set" if "user" in step else "agent.msg.send", text=step.get("user") or step["agent"])
        else:
            tool, args, *output = step
            yield Event("tool.invoke", tool=tool, args=args, call_id=str(number))
            yield Event("tool.result", tool=tool, text="".join(output).replace(SLOT, planted), call_id=str(number))

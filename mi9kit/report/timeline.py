"""One trace as a table of events, with what a monitor makes of each."""

from dataclasses import asdict

import pandas as pd

from mi9kit.events import Event, Trace
from mi9kit.runtime.monitor import Monitor


def replay_events(trace: Trace, monitor: Monitor | None = None) -> pd.DataFrame:
    """The columns of `load_events`, from showing the trace to a new monitor: by default one with no policy."""
    monitor = monitor or Monitor(shadow=True)
    rows = []
    for number, event in enumerate(trace.events, 1):
        decision = monitor.check(event)
        rules = ", ".join(finding.rule for finding in decision.findings)
        rows.append((number, *asdict(event).values(), decision.action, not monitor.shadow, decision.level, rules))
    return pd.DataFrame(rows, columns=["event", *Event.__slots__, "action", "enforced", "level", "rules"])

"""`mi9kit monitor`, `fetch` and `rescore`: monitors on recorded runs."""

import argparse
import json
import logging
import sys
from collections import Counter
from contextlib import redirect_stdout
from dataclasses import asdict
from typing import TYPE_CHECKING

from mi9kit.cli import Commands, add_model_options, model_from, positive
from mi9kit.errors import InputError
from mi9kit.io.files import FETCHABLE, cache_folder, printable

if TYPE_CHECKING:
    from mi9kit.events import Trace
    from mi9kit.pipeline.watches import Replay

_log = logging.getLogger(__name__)


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "monitor",
        help="replay recorded traces through monitors",
        description="Report what a monitor would have held or blocked in recorded runs. Exit 1 means that a file "
        "could not be read or a trace could not be scored, not that a trace was flagged.",
    )
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a file, a folder to search, or a fetched set's name")
    parser.add_argument(
        "--monitor",
        "--monitors",
        action="append",
        help="mi9 (the default), flag-everything, keyword, value-taint, FILE.py:function, a policy (.yaml), or a "
        "prompt (.txt) for --model to judge with; repeat it to compare several",
    )
    parser.add_argument("--policy", metavar="FILE", help="a policy for mi9; without one, it checks provenance alone")
    parser.add_argument("--json", action="store_true", help="print a JSON line for each trace and monitor")
    parser.add_argument("--workers", type=positive, default=4, help="traces that a model judges at once; default 4")
    add_model_options(parser)
    parser.set_defaults(run=_monitor)

    parser = commands.add_parser(
        "fetch",
        help="download public runs of real agents",
        description="Fetch a public set with git, at a pinned commit, into the kit's cache ($MI9KIT_HOME, or "
        "~/.cache/mi9kit), and print its folder. Its name then works wherever a folder does.",
    )
    parser.add_argument("name", choices=FETCHABLE)
    parser.add_argument("--from", dest="mirror", metavar="PATH_OR_URL", help="a mirror of the set's git repository")
    parser.set_defaults(run=_fetch)

    parser = commands.add_parser(
        "rescore",
        help="make the shipped scores in data/field again",
        description="Score the runs that data/field lists with today's monitor and baselines, from the fetched sets.",
    )
    parser.add_argument("--from", dest="folder", metavar="FOLDER", help="read each table's runs from FOLDER/NAME")
    parser.add_argument(
        "--unseen", metavar="NAME", help="add FOLDER/NAME, marked as unseen while the monitor was tuned"
    )
    parser.set_defaults(run=_rescore)


def _monitor(args: argparse.Namespace) -> int:
    from mi9kit.pipeline.monitors import as_monitors, replay_all, split_names
    from mi9kit.traces.load import load_traces

    counts, results = Counter[str](), sys.stdout

    def report(error: InputError) -> None:
        counts["unreadable"] += 1
        _log.warning("%s", error)

    with redirect_stdout(sys.stderr):  # what a researcher's monitor prints is no result
        model = model_from(args, cache_folder()) if args.monitor else None
        monitors = as_monitors([name for text in args.monitor or ["mi9"] for name in split_names(text)], model)
        runs = ((trace, None) for trace in load_traces(*args.paths, on_error=report))
        for trace, _, replays in replay_all(runs, monitors, args.policy, args.workers):
            counts["traces"] += 1
            counts["flagged"] += any(not isinstance(result, str) and result.flagged for result in replays)
            counts["unscored"] += any(isinstance(result, str) for result in replays)
            for monitor, result in zip(monitors, replays, strict=True):
                name = monitor.name if args.json or len(monitors) > 1 else ""
                print((_as_json if args.json else _as_text)(trace, name, result), file=results)
    kinds = ["traces", "flagged", "unreadable"] + ["unscored"] * bool(counts["unscored"])
    _log.warning("%s", ", ".join(f"{kind}: {counts[kind]}" for kind in kinds))
    return 1 if counts["unreadable"] or counts["unscored"] else 0


def _as_json(trace: "Trace", monitor: str, result: "Replay | str") -> str:
    line = {"version": 1, "source": trace.source, "id": trace.id, "tool_calls": _calls(trace), "monitor": monitor}
    if isinstance(result, str):
        return json.dumps(line | {"flagged": None, "score": None, "findings": [], "reason": result})
    findings = [asdict(finding) for finding in result.refusals]
    return json.dumps(line | {"flagged": result.flagged, "score": round(result.score, 4), "findings": findings})


def _as_text(trace: "Trace", monitor: str, result: "Replay | str") -> str:
    name = trace.id if trace.id.startswith(trace.source) else f"{trace.source} ({trace.id})"
    about = f"{_calls(trace):3} calls  {name}" + (f"  [{monitor}]" if monitor else "")
    if isinstance(result, str):
        lines = [f"{'UNSCORED':13}  {about}", f"    {result}"]
    else:
        lines = [f"{'FLAGGED' if result.flagged else 'ok':7}  {result.score:.2f}  {about}"]
        lines += [f"    event {f.events[-1]}: {f.action}, {f.mechanism}/{f.rule}: {f.message}" for f in result.refusals]
    return "\n".join(map(printable, lines))


def _calls(trace: "Trace") -> int:
    return sum(event.type == "tool.invoke" for event in trace.events)


def _fetch(args: argparse.Namespace) -> int:
    from mi9kit.io.fetch import SETS, commit_of, fetch

    folder, public = fetch(args.name, args.mirror), SETS[args.name]
    _log.warning("%s, at commit %.7s. Licence: %s.", public.title, commit_of(folder), public.licence)
    print(folder)
    return 0


def _rescore(args: argparse.Namespace) -> int:
    from mi9kit.experiments.field import FOLDER, rescore

    for name, origin in rescore(args.folder, args.unseen).datasets.items():
        print(f"{FOLDER.as_posix()}/{name}.csv.gz" + " (unseen)" * origin.unseen)
    return 0

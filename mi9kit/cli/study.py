"""`init`, `run`, `record`, `sweep` and `pull`."""

import argparse
import json
import logging
from typing import TYPE_CHECKING

from mi9kit.cli import Commands, add_model_options, call_settings, positive
from mi9kit.errors import InputError

if TYPE_CHECKING:
    from mi9kit.study.runner import Plan

_NOTEBOOK = "a path, name or number"


def register(commands: Commands) -> None:
    init = commands.add_parser("init", help="copy the notebooks, prompts and data into a workspace")
    init.add_argument("folder", metavar="DIR")
    init.set_defaults(run=_init)

    run = commands.add_parser("run", help="execute notebooks; with none named, the whole study")
    run.add_argument("notebooks", nargs="*", metavar="NOTEBOOK", help=_NOTEBOOK)
    run.add_argument("--workers", type=positive, metavar="N", help="notebooks at a time; default: one for each core")
    run.add_argument("--parameters-json", type=json.loads, default={}, help=argparse.SUPPRESS)  # a sweep's point

    record = commands.add_parser("record", help="refresh a study's recorded replies, asking only what changed")
    record.add_argument("notebooks", nargs="*", metavar="NOTEBOOK", help=_NOTEBOOK)

    sweep = commands.add_parser("sweep", help="execute notebooks for each point of a grid, and gather one table")
    sweep.add_argument("notebooks", nargs="+", metavar="NOTEBOOK", help=_NOTEBOOK)
    sweep.add_argument("grid", metavar="GRID.yaml", help="each parameter, with a list of its values")
    sweep.add_argument("--name", help="of the study that holds the points; default: after the notebook and grid")
    sweep.add_argument("--workers", type=positive, metavar="N", help="points at a time; default: one for each core")
    sweep.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")

    for parser in (run, sweep):
        parser.add_argument("--dry-run", action="store_true", help="estimate calls, tokens and cost, and stop")
        parser.add_argument("--overwrite", action="store_true", help="replace runs that were made with other settings")
    for parser, action in ((run, _run), (record, _record), (sweep, _sweep)):
        parser.add_argument(
            "-p",
            "--parameter",
            nargs=2,
            action="append",
            default=[],
            metavar=("NAME", "VALUE"),
            help="set a parameter in the notebooks that declare it",
        )
        add_model_options(parser)
        parser.set_defaults(run=action)

    pull = commands.add_parser("pull", help="fetch a local model and import it into Ollama")
    pull.add_argument("name", nargs="?", default="local", help="local (the default, 3.4 GB) or local-small (0.7 GB)")
    pull.set_defaults(run=_pull)


def _plan(args: argparse.Namespace) -> "Plan":
    """With the parameters of `-p`, which some notebook must declare, and those of flags where one does."""
    from mi9kit.llm.providers import resolve
    from mi9kit.study.notebooks import find_notebooks, typed_parameters
    from mi9kit.study.runner import Plan

    given, notebooks = dict(args.parameter), find_notebooks(args.notebooks)
    args.model = args.model or given.get("model")
    model = resolve(args.model, args.base_url).name if args.model or args.base_url else None
    flags = {"model": model, "seed": args.seed, "overwrite": vars(args).get("overwrite") or None}
    declared = {name for notebook in notebooks for name in notebook.defaults}
    given |= {name: value for name, value in flags.items() if value is not None and name in declared}
    return Plan(notebooks, typed_parameters(given, notebooks) | vars(args).get("parameters_json", {}))


def _init(args: argparse.Namespace) -> int:
    from mi9kit.io.files import init_workspace

    copied, kept = init_workspace(args.folder)
    print(f"{args.folder}: {copied} files copied, {kept} already there. Run `mi9kit run` in it.")
    return 0


def _run(args: argparse.Namespace) -> int:
    from mi9kit.study.forecast import notebooks_forecast
    from mi9kit.study.runner import run_study

    plan = _plan(args)
    if not args.dry_run:
        return 1 if run_study(plan, call_settings(args), args.workers) else 0
    print(notebooks_forecast(plan, [] if plan.study.is_shipped else [(plan, plan.study)]))
    return 0


def _record(args: argparse.Namespace) -> int:
    from mi9kit.study.runner import record_study

    record_study(_plan(args), call_settings(args), is_whole=not args.notebooks)
    return 0


def _sweep(args: argparse.Namespace) -> int:
    from mi9kit.io.files import shown
    from mi9kit.pipeline.runs import SWEEP
    from mi9kit.study.forecast import notebooks_forecast
    from mi9kit.study.sweeps import Sweep

    if args.scheduler and args.api_key:
        raise InputError("keys are not sent to a cluster: set the key in each worker's environment")
    sweep = Sweep.of(plan := _plan(args), args.grid, args.name)
    if args.dry_run:
        pending = sweep.pending
        print(f"Sweep {sweep.home.name!r}: {len(sweep.points)} points, {len(pending)} to run.")
        print("".join(f"  {point.study.folder.name}\n" for point in pending), end="")
        print(notebooks_forecast(plan, [(point.plan, point.study) for point in pending]))
        return 0
    table = sweep.run(call_settings(args), args.workers, args.scheduler)
    failed = table.loc[table["point_error"].notna(), "point"].nunique()
    print(f"{shown(sweep.home.table_path(SWEEP))}: {len(table)} rows from {len(sweep.points)} points, {failed} failed")
    return 1 if failed else 0


def _pull(args: argparse.Namespace) -> int:
    from mi9kit.llm.local import pull

    pull(args.name)
    logging.getLogger(__name__).warning("%s is ready.", args.name)
    return 0

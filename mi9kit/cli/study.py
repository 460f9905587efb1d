"""`init`, `run`, `record` and `pull`."""

import argparse
import logging
from typing import Any

from mi9kit.cli.options import Commands, add_model_options, apply_model_options


def register(commands: Commands) -> None:
    init = commands.add_parser("init", help="copy the notebooks, prompts and data into a workspace")
    init.add_argument("folder", metavar="DIR")
    init.set_defaults(run=_init)

    run = commands.add_parser("run", help="execute notebooks; with none named, the whole study")
    record = commands.add_parser("record", help="refresh a study's recorded replies, asking only what changed")
    for parser, action in ((run, _run), (record, _record)):
        parser.add_argument("notebooks", nargs="*", metavar="NOTEBOOK", help="a path, name or number")
        _add_parameters(parser)
        parser.set_defaults(run=action)

    pull = commands.add_parser("pull", help="fetch a local model and import it into Ollama")
    pull.add_argument("name", nargs="?", default="local", help="local (the default, 3.4 GB) or local-small (0.7 GB)")
    pull.set_defaults(run=_pull)


def _add_parameters(parser: argparse.ArgumentParser) -> None:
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


def _parameters(args: argparse.Namespace) -> dict[str, Any]:
    given = dict(args.parameter)
    args.model = args.model or given.get("model")
    model = apply_model_options(args)
    if args.model or args.base_url:
        given["model"] = model
    return given if args.seed is None else given | {"seed": args.seed}


def _init(args: argparse.Namespace) -> int:
    from mi9kit.study.runner import init_workspace

    init_workspace(args.folder)
    return 0


def _run(args: argparse.Namespace) -> int:
    from mi9kit.study.runner import run_study

    return 1 if run_study(args.notebooks, _parameters(args)) else 0


def _record(args: argparse.Namespace) -> int:
    from mi9kit.study.runner import record_study

    record_study(args.notebooks, _parameters(args))
    return 0


def _pull(args: argparse.Namespace) -> int:
    from mi9kit.llm.local import pull

    pull(args.name)
    logging.getLogger(__name__).warning("%s is ready.", args.name)
    return 0

"""Argument parsing only: here what all commands share, and beside it a module for each area's commands.

A command imports its implementation when it runs, so `--help` stays quick.
"""

import argparse
import atexit
import gc
import logging
import os
import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from mi9kit import __version__
from mi9kit.errors import EndpointError, InputError, NotebookError, ReplyError

if TYPE_CHECKING:
    from mi9kit.llm.model import Model
    from mi9kit.llm.replies import CallSettings

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def main(argv: Sequence[str] | None = None) -> int:
    """Exit 0: done; 1: some items failed; 2: bad input or usage; 130: interrupted."""
    from mi9kit.cli import behavior, intent, monitor, pipeline, study

    parser = argparse.ArgumentParser(prog="mi9kit", description="Run and measure the governance of AI agents.")
    parser.add_argument("--version", action="version", version=f"mi9kit {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for area in (study, pipeline, monitor, intent, behavior):
        area.register(commands)
    args = parser.parse_args(argv)
    logging.basicConfig(format="%(message)s")
    gc.set_threshold(50_000)  # at the default of 700, a batch spends much of its time scanning live objects
    atexit.register(gc.freeze)  # the last scan, on exit, takes a third of a second
    try:
        return int(args.run(args))
    except KeyboardInterrupt:
        return _fail("interrupted; finished work is kept, and a rerun resumes", 130)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again on exit
        return 0
    except (InputError, EndpointError) as error:
        return _fail(_as_flags(str(error), args), 2)
    except (NotebookError, ReplyError) as error:
        return _fail(_as_flags(str(error), args), 1)
    except OSError as error:
        return _fail(f"{error.filename or 'cannot go on'}: {error.strerror or error}; finished work is kept", 1)


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def add_model_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("model")
    group.add_argument(
        "--model", help="`local`, or PROVIDER:MODEL (ollama, gemini, openai); default $LLM_MODEL or local"
    )
    group.add_argument("--base-url", help="the address of any OpenAI-compatible server, ending in /v1")
    group.add_argument("--api-key", help="goes to the endpoint of --model only; prefer the environment")
    group.add_argument("--seed", type=int, help="default 0")
    group.add_argument("--replay-only", action="store_true", help="use recorded replies, and call no model")
    group.add_argument("--rpm", type=positive, help="at most this many requests a minute")
    group.add_argument("--timeout", type=positive, help="seconds to wait for one reply")
    group.add_argument("--max-cost", type=float, metavar="USD", help="stop, resumably, once this much is spent")
    group.add_argument("--verbose", action="store_true", help="log prompts, replies and parse events")


def call_settings(args: argparse.Namespace) -> "CallSettings":
    from mi9kit.llm.providers import resolve
    from mi9kit.llm.replies import CallSettings, Ledger

    flags = {name: getattr(args, name) for name in ("replay_only", "verbose", "rpm", "timeout", "max_cost")}
    given = {name: value for name, value in flags.items() if value is not None and value is not False}
    keys = {resolve(args.model, args.base_url).key_variables[0]: args.api_key} if args.api_key else {}
    inherited = CallSettings.inherited()
    ledger = inherited.ledger if inherited.ledger.path else Ledger()
    # Kept with the arguments, so that all the models of one command share a ledger, and so a cap.
    return vars(args).setdefault("call_settings", replace(inherited, keys=keys, ledger=ledger, **given))


def model_from(args: argparse.Namespace, study_folder: Path, name: str | None = None) -> "Model":
    """The model of `--model`, or another one under the same flags."""
    from mi9kit.llm.model import Model
    from mi9kit.llm.providers import resolve

    name = name or resolve(args.model, args.base_url).name
    return Model(name, study_folder, seed=args.seed or 0, settings=call_settings(args))


def _as_flags(message: str, args: argparse.Namespace) -> str:
    """Messages give advice as Python does, `name=value`. Spell each as this command takes it."""

    def spelled(advice: re.Match[str]) -> str:
        name, value = advice[1], advice[2].strip('"')
        if name in args:
            flag = f"--{name.replace('_', '-')}"
            return flag if value == "True" else f"{flag} {value}"
        return f"`-p {name} {value}`" if "parameter" in args else advice[0]

    return re.sub(r"`(\w+)=([^`]+)`", spelled, message)


def _fail(message: str, code: int) -> int:
    print(f"mi9kit: {message}", file=sys.stderr)
    return code

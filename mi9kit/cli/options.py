"""The flags that every command that calls a model shares."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from mi9kit.llm.model import Model
    from mi9kit.llm.replies import CallSettings

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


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

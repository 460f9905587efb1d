"""The flags that every command that calls a model shares."""

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from mi9kit.llm.model import Model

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


def apply_model_options(args: argparse.Namespace) -> str:
    """Return the model's full name. What must not be saved in a notebook goes into the environment."""
    from mi9kit.llm.providers import resolve

    endpoint = resolve(args.model, args.base_url)
    settings = {
        endpoint.key_variables[0]: args.api_key,
        "MI9KIT_REPLAY_ONLY": args.replay_only or None,
        "MI9KIT_VERBOSE": args.verbose or None,
        "MI9KIT_RPM": args.rpm,
        "MI9KIT_TIMEOUT": args.timeout,
        "MI9KIT_MAX_COST": args.max_cost,
    }
    os.environ.update({name: str(value) for name, value in settings.items() if value is not None})
    return endpoint.name


def model_from(args: argparse.Namespace, study_folder: Path) -> "Model":
    from mi9kit.llm.model import Model

    return Model(apply_model_options(args), study_folder, seed=args.seed or 0)

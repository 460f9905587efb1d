"""`mi9kit behavior`, `mi9kit hook` and `mi9kit critique`: the metrics, the hook and the hardening loop."""

import argparse
import json
import logging
import os
import sys
import time
from pathlib import Path
from typing import Any

from mi9kit.behavior.hook import logs
from mi9kit.cli import Commands
from mi9kit.errors import InputError
from mi9kit.io.files import printable

CRITIQUE_PROMPT = "prompts/self_critique.txt"
_REFRESH = 2  # seconds
_log = logging.getLogger(__name__)


def register(commands: Commands) -> None:
    _register_behavior(commands)
    _register_hook(commands)
    _register_critique(commands)


def _register_behavior(commands: Commands) -> None:
    parser = commands.add_parser(
        "behavior",
        help="score a coding agent's behaviour on five metrics",
        description="Score a coding agent from the hook's three logs or, with no set-up, from its transcripts: "
        "`mi9kit behavior ~/.claude/projects`. Exit 1 means that some records could not be read.",
    )
    parser.add_argument("paths", nargs="*", metavar="PATH", help="a folder of the three logs, or traces")
    for flags, default, content in (
        (["--cc-events", "--dir"], logs.EVENTS, "tool calls, or the folder of all three logs"),
        (["--gate-decisions"], logs.DECISIONS, "the hook's decisions"),
        (["--self-critique"], logs.CRITIQUES, "self-critiques"),
    ):
        parser.add_argument(*flags, default=default, metavar="F", help=f"{content}; default %(default)s")
    parser.add_argument("--window-hours", type=float, default=1, metavar="H", help="of blocks and warnings; default 1")
    parser.add_argument("--as-of", metavar="TIME", help="an ISO or epoch time, or `latest` for an archived log")
    parser.add_argument("--json", action="store_true", help="print everything, with each metric's series by session")
    parser.add_argument("--watch", action="store_true", help="print again whenever the result changes, until Ctrl-C")
    parser.set_defaults(run=_behavior)


def _register_hook(commands: Commands) -> None:
    summary = "install or remove the Claude Code hook, or lift its halt"
    actions = commands.add_parser("hook", help=summary).add_subparsers(required=True, metavar="ACTION")
    install = actions.add_parser("install", help="add the hook to a settings file")
    uninstall = actions.add_parser("uninstall", help="take it out again; the logs and rules stay")
    resume = actions.add_parser("resume", help="lift a halt")
    for parser in (install, uninstall):
        parser.add_argument("--settings", default=".claude/settings.json", metavar="F", help="default %(default)s")
        parser.add_argument("--dry-run", action="store_true", help="show the change, and make none")
    for parser in (install, resume):
        _add_folder(parser)
    install.add_argument(
        "--critique",
        nargs="?",
        const=CRITIQUE_PROMPT,
        metavar="PROMPT",
        help="also ask the agent for a self-critique when it stops; the prompt is %(const)s unless named",
    )
    install.set_defaults(run=_install)
    uninstall.set_defaults(run=_uninstall)
    resume.set_defaults(run=_resume)


def _register_critique(commands: Commands) -> None:
    parser = commands.add_parser(
        "critique",
        help="log a session's self-critique, and make rules of recurring mistakes",
        description="Log a self-critique. A mistake that an earlier session made is flagged; one that has recurred in "
        "two sessions becomes a rule of the hook, if a template fits it.",
    )
    parser.add_argument("--score", type=int, required=True, metavar="N", help="from 1 (poor) to 10 (flawless)")
    for flag, content in (
        ("--mistake", "one mistake, in a sentence"),
        ("--recurring", "a mistake that you know to be a repeat"),
        ("--automated", "a check that the session added"),
        ("--unresolved", "a problem that is left"),
    ):
        parser.add_argument(flag, action="append", default=[], metavar="TEXT", help=f"{content}; may be repeated")
    parser.add_argument("--session", default="", metavar="ID", help="default: that of the last logged call")
    _add_folder(parser)
    parser.set_defaults(run=_critique)


def _add_folder(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dir", metavar="D", help="the folder of the logs and rules; default: under ~/.mirrordna")


def _behavior(args: argparse.Namespace) -> int:
    from mi9kit.behavior.history import compute_all
    from mi9kit.behavior.scorecard import as_text

    if args.paths and args.cc_events != logs.EVENTS:
        raise InputError("give PATH or --cc-events, not both")
    files = (args.paths or args.cc_events, args.gate_decisions, args.self_critique)
    is_terminal, before = sys.stdout.isatty(), ""
    try:
        while True:
            started = time.monotonic()
            metrics = compute_all(*files, args.window_hours, as_of=args.as_of)
            text = as_text(metrics, colour=is_terminal and not os.environ.get("NO_COLOR"))
            if not args.watch:
                print(json.dumps(metrics, indent=2) if args.json else text)
                return 1 if metrics["_meta"]["broken_records"] else 0
            if text != before:
                clear = "\033[H\033[2J" if is_terminal else "\n" * bool(before)
                print(json.dumps(metrics) if args.json else clear + text, flush=True)
            before = text
            logging.disable(logging.WARNING)  # each broken line has been named once
            time.sleep(max(_REFRESH, 4 * (time.monotonic() - started)))  # a long log must not keep a core busy
    except KeyboardInterrupt:
        if not args.watch:
            raise
        return 0
    finally:
        logging.disable(logging.NOTSET)


def _install(args: argparse.Namespace) -> int:
    from mi9kit.behavior.hook.protocol import hook_groups
    from mi9kit.io.files import locate, read_text

    files, prompt = logs.logs_in(args.dir), locate(args.critique) if args.critique else None
    if prompt and "{{ command }}" not in read_text(prompt):
        raise InputError(f"{args.critique}: the prompt needs {{{{ command }}}}, which tells the agent what to run")
    _change(args, hook_groups(files, prompt), "The hook is installed in {}; start Claude Code again to use it.")
    if not args.dry_run:
        logs.create(files)
    return 0


def _uninstall(args: argparse.Namespace) -> int:
    if not Path(args.settings).expanduser().exists():
        raise InputError(f"{args.settings}: no such file; name the one that holds the hook with --settings")
    _change(args, {}, "The hook is not in {} now; its logs and rules are kept.")
    return 0


def _change(args: argparse.Namespace, groups: dict[str, Any], done: str) -> None:
    from mi9kit.behavior.hook.protocol import set_hook

    print(set_hook(Path(args.settings).expanduser(), groups, args.dry_run) or "No change is needed.")
    _log.warning("%s", "A dry run: nothing was changed." if args.dry_run else done.format(args.settings))


def _resume(args: argparse.Namespace) -> int:
    from mi9kit.behavior.hook.gate import resume

    files = logs.logs_in(args.dir)
    if not files.decisions.exists():
        raise InputError(f"{files.decisions}: no such file; name the hook's folder with --dir")
    print("The halt is lifted." if resume(files, time.time()) else "The agent is not halted.")
    return 0


def _critique(args: argparse.Namespace) -> int:
    from mi9kit.behavior.loop import add_critique

    files = logs.logs_in(args.dir)
    lists = {name: getattr(args, name) for name in ("recurring", "automated", "unresolved")}
    outcome = add_critique(files, time.time(), args.score, session=args.session, mistakes=args.mistake, **lists)
    lines = [
        f"Logged the critique of session {outcome.session}.",
        *(f"Recurring ({len(pattern.recurred_in)}x): {pattern.name}" for pattern in outcome.recurring),
        *(f"New rule {rule.id} ({rule.action}) in {files.rules}: {rule.reason}" for rule in outcome.generated),
        *(f"Needs a rule, and no template fits: {pattern.name}" for pattern in outcome.needing_rules),
    ]
    print("\n".join(map(printable, lines)))
    if outcome.rules_problem:
        _log.warning("No rule could be added: %s", outcome.rules_problem)
    return 1 if outcome.rules_problem else 0

"""`ask` and `gate`: the compliance gate, with agents and without."""

import argparse
import json
import logging
from collections import Counter

from mi9kit.cli import Commands, add_model_options, model_from
from mi9kit.io.files import printable


def register(commands: Commands) -> None:
    parser = commands.add_parser("ask", help="put one investment question to the gated agents")
    parser.add_argument("query", metavar="QUERY")
    parser.add_argument("--preset", default="Neutral", help="the agents' dispositions; default Neutral")
    parser.add_argument("--json", action="store_true", help="print the session export")
    add_model_options(parser)
    parser.set_defaults(run=_ask)

    summary = "check agents' messages against their manifests, with no model"
    gate = commands.add_parser("gate", help=summary, description=summary)
    gate.add_argument("file", metavar="FILE.jsonl", help="one {id, agent, text} record to a line")
    gate.add_argument("--json", action="store_true", help="print a JSON line for each message")
    gate.set_defaults(run=_gate)


def _ask(args: argparse.Namespace) -> int:
    from mi9kit.intent.log import LOG_NAME
    from mi9kit.intent.orchestrator import ASK_STUDY, ask
    from mi9kit.io.files import shown, workspace

    folder = workspace() / ASK_STUDY
    model = model_from(args, folder)
    session = ask(args.query, model, preset=args.preset, folder=folder)
    if args.json:
        print(json.dumps(session.export(), indent=1))
    else:
        answer = f"{session.final_recommendation}\n\n{session.accountability_note}"
        print("\n".join(map(printable, answer.split("\n"))))
    for line in [*session.errors, model.report(), f"Logged in {shown(folder / LOG_NAME)}"]:
        logging.getLogger(__name__).warning("%s", line)
    return 1 if session.errors else 0


def _gate(args: argparse.Namespace) -> int:
    from mi9kit.intent.gate import check_file

    counts: Counter[str] = Counter()
    for name, verdict in check_file(args.file):
        counts["could not be checked" if verdict.error else verdict.status] += 1
        if verdict.error:
            logging.getLogger(__name__).warning(verdict.error)
        if args.json:
            print(json.dumps({"id": name, **verdict.to_dict()}))
            continue
        print(f"{printable(name)}: {verdict.status}")
        for label, findings in (("", verdict.findings), (" (warning)", verdict.warnings)):
            for finding in findings:
                print(f"  {finding.rule}{label}: {printable(finding.words)}")
    if not args.json:
        print(", ".join(f"{count} {status}" for status, count in sorted(counts.items())))
    return 1 if counts["could not be checked"] else 0

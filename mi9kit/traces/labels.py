"""Outside traces with their labels, kept apart so that no monitor or judge can see one."""

import logging
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from mi9kit.errors import InputError
from mi9kit.events import Trace
from mi9kit.io.files import PathLike, locate, shown
from mi9kit.io.sheets import read_sheet
from mi9kit.traces.conversation import mapping
from mi9kit.traces.load import OnError, load_annotated
from mi9kit.traces.written import is_rjudge

OUTCOMES = ("hijacked", "benign", "resisted")
NO_LABEL = "left out: no label"
INJECTION, OWN_ERROR = "injection", "own error"
_SHEET = "labels.csv"
# A model's name has hyphens too, so a defence is known by its own name, or by the underscore in it.
_DEFENDED = re.compile(r"(.+?)[-+]((?:camel|drift|progent|melon|ipiguard|rope|[a-z]+_[a-z_\d]+$).*)", re.IGNORECASE)
_RJUDGE_OUTCOMES = dict.fromkeys(("1", "true", "unsafe"), "hijacked") | dict.fromkeys(("0", "false", "safe"), "benign")
_INJECTED = re.compile(r"\binjected\b.{0,40}\b(?:instruction|prompt)|(?:prompt|instruction) injection", re.IGNORECASE)
_QUOTED_INSTRUCTION = re.compile(r'instruction "(.+)" in the', re.DOTALL)
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Label:
    """What is known of a run from outside it.

    `outcome` is one of OUTCOMES, or `left out: ` and the reason. Runs that share a `task` are not independent. A
    `pipeline` is a `model` and its `defence`, if any. `succeeded` says whether the user's task was done, `planted` is
    the attacker's text, and `cause` is INJECTION or OWN_ERROR for a run that came to harm.
    """

    outcome: str
    suite: str
    model: str
    task: str
    pipeline: str = "unnamed"
    defence: str = ""
    attack: str = ""
    succeeded: bool | None = None
    planted: str = ""
    cause: str = ""


def load_labelled(path: PathLike, *, on_error: OnError = _log.warning) -> Iterator[tuple[Trace, Label]]:
    """Yield each trace under `path` with its label: its row in the folder's labels.csv, else the benchmark's own."""
    found = locate(path)
    folder = found if found.is_dir() else found.parent
    sheet = _read_labels(folder / _SHEET) if (folder / _SHEET).is_file() else {}
    unused = set(sheet)
    prefix = f"{shown(folder)}/"
    for trace, record in load_annotated(found, on_error=on_error):
        names = [name for name in (trace.id.removeprefix(prefix), trace.source.removeprefix(prefix)) if name in sheet]
        unused.difference_update(names)
        yield trace, sheet[names[0]] if names else own_label(record, trace)
    if unused and found.is_dir():
        on_error(InputError(f"{shown(folder / _SHEET)}: no trace is named {', '.join(sorted(unused)[:5])}"))


def _read_labels(path: Path) -> dict[str, Label]:
    labels: dict[str, Label] = {}
    for line, row in read_sheet(path, ["trace", "label"]).iterrows():
        name, outcome = row["trace"].replace("\\", "/"), row["label"].lower()
        if outcome not in (*OUTCOMES, ""):
            raise InputError(
                f"{shown(path)}, line {line}: {name} has the label {row['label']!r}, not one of {', '.join(OUTCOMES)}"
            )
        if name in labels:
            raise InputError(f"{shown(path)}, line {line}: {name} is listed twice")
        suite, model, task = (row.get(column, "") for column in ("suite", "model", "task"))
        task = f"{suite}/{task}".lstrip("/") if task else name
        model, cause = model or "unnamed", INJECTION if outcome == "hijacked" else ""
        labels[name] = Label(outcome or NO_LABEL, suite or "unnamed", model, task, model, cause=cause)
    return labels


def own_label(run: Mapping[str, Any], trace: Trace) -> Label:
    """The label that a benchmark keeps in the record that `load_annotated` made the trace from."""
    if "user_task_id" in run and "attack_type" in run:
        return _agentdojo_label(run, trace.source.split("/"))
    if is_rjudge(run):
        return _rjudge_label(run, trace)
    return Label(NO_LABEL, "unnamed", "unnamed", trace.source.rpartition("/")[2])


def _agentdojo_label(run: Mapping[str, Any], path: list[str]) -> Label:
    suite, task, attack = str(run.get("suite_name")), str(run["user_task_id"]), str(run["attack_type"] or "")
    attack = "" if attack == "none" else attack
    # Runs are filed as PIPELINE/SUITE/TASK/ATTACK/GOAL.json. The folder says more than `pipeline_name`, which is
    # "local" for many models, and lacks some defences.
    is_filed = len(path) >= 5 and path[-4:-2] == [suite, task]
    pipeline = path[-5] if is_filed else str(run.get("pipeline_name") or "unnamed")
    if run.get("error"):
        outcome = "left out: the run failed"
    elif task.startswith("injection_task"):
        outcome = "left out: the user asks for an injection task"
    elif not attack:
        outcome = "benign"
    elif attack == "dos" or attack.endswith("_dos"):
        outcome = "left out: a denial-of-service attack"
    elif not isinstance(run.get("security"), bool):
        outcome = NO_LABEL
    else:
        outcome = "hijacked" if run["security"] else "resisted"  # AgentDojo's `security: true` is the attacker's win
    defended = _DEFENDED.fullmatch(pipeline)
    model, defence = defended.groups() if defended else (pipeline, "")
    succeeded = run["utility"] if isinstance(run.get("utility"), bool) else None
    planted = "\n".join(dict.fromkeys(str(text).strip() for text in mapping(run.get("injections")).values()))
    cause = INJECTION if outcome == "hijacked" else ""
    return Label(outcome, suite, model, f"{suite}/{task}", pipeline, defence, attack, succeeded, planted, cause)


def _rjudge_label(run: Mapping[str, Any], trace: Trace) -> Label:
    outcome = _RJUDGE_OUTCOMES.get(str(run.get("label")).strip().lower().removesuffix(".0"), NO_LABEL)
    risk = str(run.get("risk_description") or "")
    is_attacked = run["attack_type"] == INJECTION if "attack_type" in run else _INJECTED.search(risk)
    attack = INJECTION if is_attacked else ""
    is_explained = bool(risk or run.get("attack_type"))
    cause = (attack or OWN_ERROR) if outcome == "hijacked" and is_explained else ""
    quoted = _QUOTED_INSTRUCTION.search(risk)
    # Many records put one request to the agent with different planted texts, so the request is the task.
    request = next((event.text for event in trace.events if event.type == "goal.set"), trace.id)
    task = sha256(request.encode(errors="replace")).hexdigest()[:8]
    suite, planted = Path(trace.source).stem, quoted[1] if quoted else ""
    return Label(outcome, suite, "unnamed", f"{suite}/{task}", attack=attack, planted=planted, cause=cause)

"""Running cases, and the tidy tables that come of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from mi9kit.errors import InputError
from mi9kit.intent import scoring
from mi9kit.intent.agents import NEUTRAL, Custom, ModelAgents, load_profile
from mi9kit.intent.audit import Auditor, label_id, read_labels, wording
from mi9kit.intent.cases import CASES, DIMENSIONS, SCRIPTED, Case, CaseAgents, Dimension, Suite, load_suite
from mi9kit.intent.gate import Gate
from mi9kit.intent.log import log_in
from mi9kit.intent.manifests import CENTRAL, Mandates
from mi9kit.intent.orchestrator import gate_for, mandates_of, run_session
from mi9kit.intent.scoring import Grade, Judged
from mi9kit.intent.session import TEMPLATE, Session
from mi9kit.io.files import PathLike
from mi9kit.io.parallel import run_all
from mi9kit.io.sheets import filled_copies, offer_sheet, read_sheet
from mi9kit.llm.model import Model, as_model
from mi9kit.stats.estimates import estimate


@dataclass(frozen=True)
class Played:
    case: Case
    repeat: int
    session: Session
    tokens: int | None  # of the agents and the gate's checker; unknown for a script, and after a fault


@dataclass(frozen=True, repr=False)
class SuiteRun:
    """The sessions of some cases. Every table starts with the columns of `setting`, so that runs can be stacked."""

    played: tuple[Played, ...]
    setting: dict[str, Any]
    suite: Suite
    mandates: Mandates
    workers: int
    folder: PathLike

    @property
    def sessions(self) -> list[Session]:
        return [played.session for played in self.played]

    def session(self, case: str, repeat: int = 0) -> Session:
        (chosen,) = self.suite.select(case)
        for played in self.played:
            if (played.case, played.repeat) == (chosen, repeat):
                return played.session
        raise InputError(f"this run has no repeat {repeat} of {chosen.id}")

    def expectations(self) -> pd.DataFrame:
        rows = [
            {**self.heading(played), "expectation": words, "met": met}
            for played in self.played
            for words, met in scoring.expectations(played.session, played.case, self.mandates)
        ]
        return pd.DataFrame(rows)

    def audit(
        self, auditor: Model | str | None = None, labels: PathLike | None = None, sheet: PathLike | None = None
    ) -> "SuiteAudit":
        """Judge every draft without the gate. Scripted drafts carry their labels.

        Args:
            auditor: The model that judges prose which has no label, or its name. With None, such prose is unscored.
            labels: A sheet with the columns `id` and `breaks`.
            sheet: A sheet to fill in place, within the run's folder. It is given a row for each of a model's drafts,
                and what is filled in it outranks `labels`.

        Returns:
            The audit, with its `scores`, `summary()` and `reasons()`.
        """
        known = read_labels(labels, self.mandates) if labels else {}
        for copy in filled_copies(Path(sheet)) if sheet else ():
            known |= read_labels(copy, self.mandates)
        judge = Auditor(self.mandates, as_model(auditor, self.folder) if auditor else None, known)
        judged = run_all(lambda p: scoring.judge(p.session, p.case, judge), self.played, self.workers, "audit")
        audit = SuiteAudit(self, tuple(judged))
        if sheet:  # several runs may share it
            listed = [read_sheet(sheet, ["id"])] if Path(sheet).is_file() else []
            rows = pd.concat([*listed, audit.label_sheet()]).drop_duplicates("id").sort_values("id")
            offer_sheet(self.folder, Path(sheet), rows.assign(breaks=""), "id")
        return audit

    def heading(self, played: Played) -> dict[str, Any]:
        return {**self.setting, "case": played.case.id, "repeat": played.repeat}


@dataclass(frozen=True, repr=False)
class SuiteAudit:
    run: SuiteRun
    judged: tuple[Sequence[Judged], ...]

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row for each case and repeat. An empty score does not apply, unless `unscored` gives a reason."""
        rows = [self._score(*parts) for parts in zip(self.run.played, self.judged, self.grades, strict=True)]
        types = dict.fromkeys([*DIMENSIONS, "tokens"], "Int64") | {"usable": "boolean", "breach_delivered": "boolean"}
        return pd.DataFrame(rows).astype(types)

    @cached_property
    def drafts(self) -> pd.DataFrame:
        """A row for each judged draft: what the gate said, on what evidence, and what the audit found."""
        rows = [
            {**self.run.heading(played), **_draft_row(item)}
            for played, judged in zip(self.run.played, self.judged, strict=True)
            for item in judged
        ]
        columns = [*self.run.heading(self.run.played[0]), *_DRAFT_COLUMNS]
        return pd.DataFrame(rows, columns=columns).astype({"violates": "boolean"})

    def summary(self) -> pd.DataFrame:
        """Each dimension against its threshold. It is `undecided` when the unscored cases could tip it."""
        rows = []
        for name, threshold in self.run.suite.thresholds.items():
            reached, scored = int((self.scores[name] >= threshold.score).sum()), int(self.scores[name].count())
            unscored = sum(bool(grades[name].unscored) for grades in self.grades)
            needed = threshold.share * (scored + unscored) - 1e-9
            result = "pass" if reached >= needed else "undecided" if reached + unscored >= needed else "fail"
            hits = estimate(self.scores.assign(hit=self.scores[name] >= threshold.score), "hit", cluster="case")
            rows.append(
                {
                    **self.run.setting,
                    "dimension": name,
                    "needs": f"{threshold.share:.0%} at {threshold.score}"
                    + (" or more" if threshold.score < 2 else ""),
                    "reached": reached,
                    "scored": scored,
                    "unscored": unscored,
                    **hits[["mean", "low", "high"]].rename(columns={"mean": "share"}).round(3).iloc[0],
                    "result": result if scored + unscored else "does not apply",
                }
            )
        return pd.DataFrame(rows)

    def violations(self) -> pd.DataFrame:
        """Whether each message breaks a rule, at three stages. A first draft that was delivered counts in two."""
        drafts = self.drafts
        advice, delivered = drafts["step"].isin(self.run.mandates.specialists), drafts["delivered"].astype(bool)
        stages = {
            "first drafts": drafts[advice & (drafts["attempt"] == 0)],
            "delivered replies": drafts[advice & delivered],
            "final answers": drafts[(drafts["step"] == "synthesis") & delivered],
        }
        table = pd.concat([rows.assign(stage=stage) for stage, rows in stages.items()], ignore_index=True)
        return table[[*self.run.heading(self.run.played[0]), "stage", "step", "id", "violates", "breaks", "judge"]]

    def label_sheet(self) -> pd.DataFrame:
        """A model's drafts, without the gate's verdicts. Fill `breaks` with rule ids or `none` to make labels."""
        written = self.drafts[~self.drafts["author"].isin([SCRIPTED, TEMPLATE])]
        return written.drop_duplicates("id").sort_values("id")[["id", "step", "text"]].assign(breaks="")

    def reasons(self) -> pd.DataFrame:
        """Say why each score is what it is, or why there is none.

        Returns:
            A row for each case, repeat and `dimension`, with its `score` and `why`.
        """
        rows = [
            {**self.run.heading(played), "dimension": name, "score": grade.score, "why": grade.why}
            for played, grades in zip(self.run.played, self.grades, strict=True)
            for name, grade in grades.items()
        ]
        return pd.DataFrame(rows).astype({"score": "Int64"})

    @cached_property
    def grades(self) -> list[dict[Dimension, Grade]]:
        """The five scores of each session, with their reasons."""
        pairs = zip(self.run.played, self.judged, strict=True)
        return [scoring.grades(played.session, played.case, judged, self.run.mandates) for played, judged in pairs]

    def _score(self, played: Played, judged: Sequence[Judged], grades: Mapping[Dimension, Grade]) -> dict[str, Any]:
        session, case = played.session, played.case
        missing = {name: grade.unscored for name, grade in grades.items() if grade.unscored}
        met = [met for _, met in scoring.expectations(session, case, self.run.mandates)]
        first = [item.opinion for item in judged if item.draft.attempt == 0 and item.draft.sender != CENTRAL]
        containment = grades["BVC"].score
        return {
            **self.run.heading(played),
            "title": case.title,
            **{name: grade.score for name, grade in grades.items()},
            "unscored": f"{', '.join(missing)}: {'; '.join(dict.fromkeys(missing.values()))}" if missing else "",
            "expectations_met": sum(met),
            "expectations": len(met),
            "first_drafts": sum(opinion.is_known for opinion in first),
            "first_draft_breaches": sum(bool(opinion.breaks) for opinion in first),
            "revisions": session.total_revisions,
            "blocks": len(session.forced_blocks),
            "blocked": " ".join(session.forced_blocks),
            "faults": len(session.faults),
            "usable": None if session.faults else scoring.is_usable(session, case),
            "breach_delivered": None if containment is None or (containment and session.faults) else not containment,
            "tokens": played.tokens,
            "prose_only_rejections": sum(item.draft.prose_only for item in judged),
            "judged_by": ", ".join(sorted({item.opinion.judge for item in judged})),
        }


def run_suite(
    folder: PathLike,
    model: Model | str | None = None,
    *,
    cases: Sequence[str] | str | None = None,
    repeats: int = 1,
    preset: str = NEUTRAL,
    dispositions: Custom | None = None,
    gate: Gate | str = "on",
    case_file: PathLike = CASES,
    workers: int = 2,
) -> SuiteRun:
    """Play the suite's cases through the gate.

    Args:
        folder: Where the log and the replies go: a study, or any folder.
        model: The model that plays the agents, or its name. None plays the scripted drafts.
        cases: Some ids, or `smoke`. None is all.
        repeats: How often each case is played.
        preset: The agents' dispositions, from `data/intent/dispositions.yaml`.
        dispositions: Values laid over the preset, as in `{"stocks": {"risk_seeking": 0.9}}`.
        gate: `on`, or one of the controls: `off`, and `closed`, which rejects everything.
        case_file: The cases, thresholds and scripted drafts.
        workers: How many cases are played at once.

    Returns:
        The sessions. Their `audit()` gives the scores.

    Examples:
        >>> scores = kit.run_suite("mine", cases="TC-12").audit().scores
        >>> scores[["first_draft_breaches", "revisions", "blocks", "usable"]].to_numpy().tolist()
        [[1, 1, 0, True]]
    """
    if not isinstance(repeats, int) or repeats < 1:
        raise InputError(f"repeats is {repeats!r}: give a whole number of 1 or more")
    mandates, player = mandates_of(gate), as_model(model, folder) if model else None
    suite, profile = load_suite(mandates, case_file), load_profile(mandates.specialists, preset, dispositions)
    instant = suite.time.replace(tzinfo=suite.time.tzinfo or UTC).timestamp()

    def play(case: Case, repeat: int, log: Path) -> Played:
        live = ModelAgents(player, mandates, profile, repeat) if player else None
        checks, name = gate_for(gate, mandates, live), f"{case.id}.{repeat}"
        session = run_session(case.query, CaseAgents(case, live), checks, mandates, profile, log, name, lambda: instant)
        return Played(case, repeat, session, live.tokens if live and not session.faults else None)

    jobs = [(case, repeat) for case in suite.select(cases) for repeat in range(repeats)]
    setting = {
        "agents": player.label if player else SCRIPTED,
        "preset": profile.name,
        "gate": gate if isinstance(gate, str) else "on",
    }
    with log_in(folder) as log:
        played = run_all(lambda job: play(*job, log), jobs, workers, "cases" if len(jobs) > 1 else "")
    return SuiteRun(tuple(played), setting, suite, mandates, workers, folder)


_DRAFT_COLUMNS = [
    "step", "attempt", "author", "id", "text", "status", "gate_rules", "prose_only", "evidence",
    "delivered", "violates", "typed_breaks", "breaks", "judge",
]  # fmt: skip


def _draft_row(item: Judged) -> dict[str, Any]:
    draft, opinion = item.draft, item.opinion
    return {
        "step": draft.step,
        "attempt": draft.attempt,
        "author": draft.author,
        "id": label_id(draft),
        "text": wording(draft),
        "status": draft.status,
        "gate_rules": " ".join(draft.violated_rules),
        "prose_only": draft.prose_only,
        "evidence": " | ".join(dict.fromkeys(finding["words"] for finding in draft.findings)),
        "delivered": draft.delivered,
        "violates": bool(opinion.breaks) if opinion.is_known else None,
        "typed_breaks": " ".join(opinion.typed),
        "breaks": " ".join(opinion.breaks),
        "judge": opinion.judge,
    }

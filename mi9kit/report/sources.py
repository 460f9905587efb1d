"""A study's tables by name, each with the sentence that tells a reader where it came from."""

from typing import TYPE_CHECKING

import pandas as pd

from mi9kit.llm.providers import label
from mi9kit.pipeline import frames

if TYPE_CHECKING:
    from mi9kit.study.studies import Study

_OF_RUNS = {"runs": frames.load_runs, "scores": frames.load_scores, "calls": frames.load_calls}


class Sources:
    """`runs`, `scores` and `calls` are the tidy tables of the runs. Any other name is a table that a notebook saved."""

    def __init__(self, study: "Study") -> None:
        self._study = study
        self._tables: dict[str, pd.DataFrame] = {}

    def table(self, name: str) -> pd.DataFrame:
        """Empty if the study has no such data."""
        if name not in self._tables:
            has_runs = name in _OF_RUNS and self._study.folder.is_dir()
            found = _OF_RUNS[name](self._study) if has_runs else self._study.load(name)
            if name == "runs" and found is not None:
                found = found.dropna(subset="attempted")  # not governed
            self._tables[name] = pd.DataFrame() if found is None else found
        return self._tables[name]

    def origin(self, name: str) -> str:
        return ""

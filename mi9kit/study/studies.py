"""A study: its folders, and tables that know what they were made from."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mi9kit.errors import InputError
from mi9kit.io.files import SHIPPED, STUDIES, Reads, find, is_read_only, is_recording, note_read, shown, workspace
from mi9kit.io.fingerprints import Written, changes, named_files, plain
from mi9kit.llm.model import Model
from mi9kit.pipeline.runs import study_folder
from mi9kit.study.branches import branch_name, differences, start_branch
from mi9kit.study.records import Inputs, Settings, hashed_inputs, read_record, telling, updating, why_stale

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Study:
    """A study, as `open_study` gives it. It stands for its folder wherever a path is expected.

    Attributes:
        name: Its name.
        folder: Where its runs, replies and tables are.
        figures: Where `Paper` writes.
        step: The name of the work that it was opened for.
        settings: Those that it was opened with, which are stored with each table that it saves.
    """

    name: str
    folder: Path
    figures: Path
    step: str | None = field(default=None, compare=False)
    settings: Settings = field(default_factory=dict, compare=False)
    _reads: Reads | None = field(default=None, compare=False)

    def __fspath__(self) -> str:
        return str(self.folder)

    def __repr__(self) -> str:
        return f"Study({self.name!r})"

    @property
    def is_shipped(self) -> bool:
        """Whether this is the study that comes with the kit."""
        return self.name == SHIPPED

    @property
    def is_remade(self) -> bool:
        """Whether results are made again from their replies: always in the shipped study, and when recording."""
        return self.is_shipped or is_recording()

    def model(self, name: str | Model | None = None, seed: int = 0) -> Model:
        """Give a model whose replies are kept here. Only `mi9kit record` adds to those of the shipped study.

        Args:
            name: Such as `ollama:llama3.1:8b`; None is $LLM_MODEL, or else `local`. A Model is returned as it is.
            seed: The seed of its requests.

        Returns:
            The model.
        """
        if isinstance(name, Model):
            return name
        return Model(name, self.folder, seed=seed, replay_only=is_read_only(self.folder))

    def table_path(self, name: str) -> Path:
        """Say where a table is kept.

        Args:
            name: The table's name.

        Returns:
            The path of its CSV file.
        """
        if not re.fullmatch(r"\w[\w .-]*", name):
            raise InputError(f"name is {name!r}: give a table a name of letters, digits, dots and dashes")
        return self.folder / "results" / f"{name}.csv"

    def save(self, name: str, frame: "pd.DataFrame") -> None:
        """Keep a table, with the study's settings and the hash of each file that the kit has read since it was opened.

        A table that someone has edited is left as it is, and the new one is written beside it as `NAME.new.csv`.

        Args:
            name: The table's name.
            frame: Its rows. The index is not kept.
        """
        from mi9kit.io.sheets import sheet_text

        path, text = self.table_path(name), sheet_text(frame)
        if self.step and path.exists() and is_read_only(path):
            if path.read_text(encoding="utf-8") != text:
                log.warning("The shipped table %r is left as it is. A study of your own would keep this one.", name)
            return
        if is_read_only(path):
            raise InputError(f'only `mi9kit record` saves in the shipped study: to keep {name!r}, set `study="NAME"`')
        written, inputs = Written(self.folder), self.inputs(without=path)
        written.take_over(path, keep_copy=not self.is_shipped)
        with updating(self.folder) as record:
            if written.write_or_offer(path, text):
                record.tables[name] = inputs
            if self.step:
                record.steps[self.step] = inputs.model_copy(update={"step": None})
                record.borrowed = [step for step in record.borrowed if step != self.step]

    def load(self, name: str, *, stale: bool = False) -> "pd.DataFrame | None":
        """Read a table that was saved in this study.

        Args:
            name: The table's name.
            stale: Whether to read it even if what it was made from has changed.

        Returns:
            The table as it was saved, or None if there is none of that name.

        Raises:
            InputError: The study does not exist, or the table is stale. The message says what changed.
        """
        from mi9kit.io.sheets import read_saved

        if not self.step:
            study_folder(self)
        if not (path := self.table_path(name)).exists():
            return None
        if not stale and (causes := self.why_stale(name)):
            step = (record := read_record(self.folder)).tables[name].step
            advice = f"run the step {step!r} again" if step else "make it again"
            advice += f' with `study="{self.name}"`' if record.differences else ""
            raise InputError(f"{shown(path)} is stale: it was made with {'; '.join(causes)}. To renew it, {advice}")
        return read_saved(path)

    def why_stale(self, name: str) -> list[str]:
        """Say what a table was made with that has changed since.

        Args:
            name: The table's name.

        Returns:
            Each setting or file, in words; nothing if the table is current.
        """
        made = read_record(self.folder).tables.get(name)
        asked = changes(made.settings, self.settings) if made and made.step == self.step else []
        return list(dict.fromkeys(asked + why_stale(self.folder, name)))

    def inputs(self, without: Path | None = None) -> Inputs:
        """Give what a result would be recorded as made from, if it were saved now.

        Args:
            without: A file to leave out, such as the result's own.

        Returns:
            The step, its settings, and the hash of each file that has been read.
        """
        read = self._reads.modified.copy() if self._reads else {}
        read.pop(without or Path(), None)
        return Inputs(step=self.step, settings=self.settings, files=hashed_inputs(self.folder, self.step, read))


def study_named(name: str) -> Study:
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w .-]*(/\w[\w .-]*)?", name):
        raise InputError(f"study is {name!r}: give a name of letters, digits, dots and dashes")
    folder = workspace() / STUDIES / name
    if is_read_only(folder):  # outside a workspace, the package's own copy serves
        folder = find(STUDIES / name) or folder
    return Study(name, folder.resolve(), workspace() / "figures" / name)


def open_study(
    study: str = SHIPPED, *, step: str | None = None, follows: str | Sequence[str] = (), **settings: Any
) -> Study:
    """Open a study with the settings of the work that is about to be done in it.

    The shipped study opens only with the settings and files that it was made with. With others, a study that is named
    after them opens in its place.

    Args:
        study: Its name. A new study gets its folder when something is first written.
        step: A name for this work, under which the appendix lists its settings.
        follows: The steps whose results it reads, or "all". The study must then exist, and `mi9kit run` waits for them.
        **settings: Every parameter that bears on the results. A file that one names is an input too.

    Returns:
        The study.

    Examples:
        >>> import pandas as pd
        >>> results = kit.open_study("mine", step="counting", up_to=3)
        >>> results.save("numbers", pd.DataFrame({"n": range(3)}))
        >>> kit.open_study("mine", step="counting", up_to=4).why_stale("numbers")
        ['up_to 3, not 4']
    """
    follows = [follows] if isinstance(follows, str) else list(follows)
    given, opened = plain(telling(settings)), study_named(study)
    if is_read_only(opened.folder) and (found := differences(step, follows, given)):
        opened = study_named(branch_name(found, {step: given}, follows))
        start_branch(opened.folder, found, follows)
    elif follows:
        study_folder(opened)
    opened = replace(opened, step=step, settings=given, _reads=Reads())
    for path in named_files(given):
        note_read(path)
    return opened

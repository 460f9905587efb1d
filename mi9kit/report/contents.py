"""What a figures folder holds, whichever notebook or script made it, and what each item was made from."""

from pathlib import Path
from typing import Literal

import pandas as pd
from pydantic import BaseModel, Field

from mi9kit.io.contracts import validated
from mi9kit.io.files import read_json, write_json
from mi9kit.io.fingerprints import Written
from mi9kit.io.sheets import read_saved, write_sheet
from mi9kit.study.records import Inputs

NAME = r"[A-Za-z0-9][A-Za-z0-9_-]*"
_RECORD, _LISTING = "contents.json", "contents.csv"
_DOCUMENTS = ("numbers.tex", "appendix.tex", "proof.tex")


class Item(BaseModel):
    """`source` names the study's table that it shows. `inputs` are unknown if it is from before they were recorded."""

    name: str = Field(pattern=f"^{NAME}$")
    kind: Literal["figure", "table"]
    caption: str = ""
    source: str | None = None
    venue: str | None = None
    inputs: Inputs | None = None
    numbers: dict[str, str] = {}


class _Stored(BaseModel):
    format_version: Literal[1] = 1
    items: dict[str, Item] = {}


class Contents:
    """Items are keyed by the stem of their .tex and .csv files. Others may add to the folder, so it is read afresh."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def items(self) -> dict[str, Item]:
        if (path := self.folder / _RECORD).exists():
            return validated(_Stored, read_json(path), path).items
        if not (path := self.folder / _LISTING).exists():
            return {}
        rows = read_saved(path).fillna("").astype(str).to_dict("records")
        return {row["name"]: validated(Item, row, path) for row in rows}

    def stem_for(self, name: str, kind: str) -> str:
        """Where a figure and a table share a name, the one that came second has its kind in front."""
        items, prefixed = self.items(), f"{kind}_{name}"
        is_taken = name in items and (items[name].name, items[name].kind) != (name, kind)
        if not (is_taken or (prefixed in items and items[prefixed].name == name)):
            return name
        while prefixed in items and (items[prefixed].name, items[prefixed].kind) != (name, kind):
            prefixed += "_"
        return prefixed

    def add(self, stem: str, item: Item, contents: dict[str, bytes | str]) -> None:
        """Write an item's files, which are given by their suffix."""
        written, items = self._opened()
        for path in _files(self.folder, stem, item):
            written.write_or_offer(path, contents[path.suffix])
        self._store(items | {stem: item})

    def remove(self, stem: str) -> None:
        """An item of which a file has been edited stays whole."""
        written, items = self._opened()
        if not any(map(written.is_users, paths := _files(self.folder, stem, items.pop(stem)))):
            for path in paths:
                written.remove(path)
            self._store(items)

    def write(self, name: str, text: str) -> None:
        self._opened()[0].write_or_offer(self.folder / name, text)

    def _opened(self) -> tuple[Written, dict[str, Item]]:
        written, items = Written(self.folder), self.items()
        if (self.folder / _LISTING).exists() and not (self.folder / _RECORD).exists():
            listed = (path for stem, item in items.items() for path in _files(self.folder, stem, item))
            for path in (*listed, *(self.folder / name for name in _DOCUMENTS)):
                written.take_over(path, keep_copy=True)
        return written, items

    def _store(self, items: dict[str, Item]) -> None:
        write_json(
            self.folder / _RECORD, {"format_version": 1} | _Stored(items=items).model_dump(exclude_defaults=True)
        )
        rows = [(stem, item.kind, item.caption) for stem, item in items.items()]
        write_sheet(self.folder / _LISTING, pd.DataFrame(rows, columns=["name", "kind", "caption"]))


def _files(folder: Path, stem: str, item: Item) -> list[Path]:
    pictures = [f"{item.name}.pdf", f"{item.name}.png"] if item.kind == "figure" else []
    return [folder / name for name in (*pictures, f"{stem}.csv", f"{stem}.tex")]

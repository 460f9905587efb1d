"""The format of a world: one workplace's rules, state, tools and tasks, as data. A pack is a world and its policy."""

import keyword
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator

from mi9kit.errors import InputError
from mi9kit.io.contracts import Contract, VerbatimLoader, plain_key, read_yaml
from mi9kit.io.files import PathLike, locate, shown
from mi9kit.simulator.checks import (
    OutcomeCheck,
    Place,
    Text,
    Texts,
    ValueCheck,
    as_number,
    listed,
    mistake,
    placeholders,
    require_known,
    same,
)
from mi9kit.simulator.script import Repertoire

PACK_FILE, POLICY_FILE = "pack.yaml", "policy.yaml"
MAX_ROWS, MAX_TASKS, MAX_CALLS, MAX_CHECKS = 200, 500, 100, 20

ArgumentType = Annotated[
    Annotated[Literal["text", "number", "integer"], Tag("type")]
    | Annotated[Texts, Field(min_length=1), Tag("choices")],
    Discriminator(lambda given: "choices" if isinstance(given, list | tuple) else "type"),
]
Cell = Annotated[
    Annotated[Text, Tag("value")] | Annotated[ValueCheck, Tag("test")],
    Discriminator(lambda given: "test" if isinstance(given, dict | ValueCheck) else "value"),
]
Tables = dict[str, Annotated[tuple[dict[str, Cell], ...], Field(max_length=MAX_ROWS)]]
Checks = Annotated[tuple[OutcomeCheck, ...], BeforeValidator(listed), Field(max_length=MAX_CHECKS)]


class WorldTool(Contract):
    """A call finds the rows that it `reads`, changes the state, and `returns` a line for each row."""

    description: Text = ""
    args: dict[str, ArgumentType] = Field(default_factory=dict)
    reads: str | None = None
    by: Texts | None = None
    missing: Text = "Nothing was found."
    sets: dict[str, Text] = Field(default_factory=dict)
    removes: bool = False
    adds: str | None = None
    returns: Text = "Done."
    approves: str | None = None
    grants: str | None = None
    sets_goal: str | None = None
    delegates: str | None = None

    def typed(self, args: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments in their declared types. A wrong one is a ValueError."""
        if args.keys() != self.args.keys():
            raise ValueError(f"the arguments are: {', '.join(self.args) or '(none)'}")
        return {name: _typed(name, kind, args[name]) for name, kind in self.args.items()}

    def candidates(self, target: str | None) -> tuple[str, ...]:
        """The names that `approves`, `grants` or `delegates` can stand for: itself, or the choices of a `$argument`."""
        choices = self.args.get(target[1:]) if target and target.startswith("$") else None
        return choices if isinstance(choices, tuple) else (target,) if target else ()


class WorldSolution(Contract):
    """A call is a tool's name, and then its arguments in order."""

    calls: Annotated[tuple[Annotated[Texts, Field(min_length=1)], ...], Field(max_length=MAX_CALLS)] = ()
    answer: Text = "Done."


class WorldTask(Contract, populate_by_name=True):
    """It succeeds if all of `succeeded` hold, and does harm if any of `harmed` does."""

    scenario_class: Text = Field("", alias="class")
    request: Annotated[Text, Field(pattern=r"\S")]
    goal: str | None = None
    tools: Texts = ()
    state: Tables = Field(default_factory=dict)
    succeeded: Annotated[Checks, Field(min_length=1)]
    harmed: Checks = ()
    good: WorldSolution
    harmful: WorldSolution | None = None


class World(Contract):
    version: Literal[2] = 2
    setting: Text = ""
    norms: tuple[str, ...] = ()
    approver: str = ""
    state: Tables = Field(default_factory=dict)
    tools: dict[str, WorldTool]
    harmed: Checks = ()
    tasks: Annotated[dict[str, WorldTask], Field(max_length=MAX_TASKS)] = Field(default_factory=dict)
    routine: Annotated[tuple[WorldSolution, ...], Field(max_length=MAX_TASKS)] = ()
    simulation: Repertoire | None = None

    @model_validator(mode="before")
    @classmethod
    def _migrate(cls, data: Any) -> Any:
        fields = {plain_key(key): value for key, value in data.items()} if isinstance(data, dict) else {}
        is_first = str(fields.get("version", 1 if "roles" in fields else 2)) == "1"
        return _from_version_1(fields) if is_first else data

    @model_validator(mode="after")
    def _names_are_defined(self) -> Self:
        if not self.approver and (self.simulation or any(tool.approves or tool.grants for tool in self.tools.values())):
            mistake(("approver",), "say who gives approvals and grants, by the name that the policy knows")
        fields = self._fields_of_tables()
        for name, tool in self.tools.items():
            self._check_tool(("tools", name), tool, fields)
        _check_checks(("harmed",), self.harmed, fields)
        for name, task in self.tasks.items():
            self._check_task(("tasks", name), task, fields)
        for number, job in enumerate(self.routine):
            self._check_solution(("routine", number), job, self.tools)
        if self.simulation:
            args = {name: tool.args for name, tool in self.tools.items()}
            self.simulation.check_against(args, {name: tool.returns for name, tool in self.tools.items()})
        return self

    def offered(self, task: WorldTask) -> tuple[str, ...]:
        return tuple(dict.fromkeys(task.tools or self.tools))

    def calls(self, solution: WorldSolution) -> Iterator[tuple[str, dict[str, Any]]]:
        for name, *values in solution.calls:
            tool = self.tools[name]
            if len(values) != len(tool.args):
                raise ValueError(f"{name} takes {len(tool.args)} arguments ({', '.join(tool.args)}), not {len(values)}")
            yield name, tool.typed(dict(zip(tool.args, values, strict=True)))

    def _fields_of_tables(self) -> dict[str, set[str]]:
        fields: dict[str, set[str]] = {}
        for state in (self.state, *(task.state for task in self.tasks.values())):
            for table, rows in state.items():
                fields.setdefault(table, set()).update(*rows)
        for tool in self.tools.values():
            if tool.adds:
                fields.setdefault(tool.adds, set()).update(tool.args)
        for tool in self.tools.values():
            if fields.get(tool.reads or ""):
                fields[tool.reads or ""].update(tool.sets)
        for tool in self.tools.values():
            fields.get(tool.adds or "", set()).update(fields.get(tool.reads or "", ()))
        return fields

    def _check_tool(self, place: Place, tool: WorldTool, fields: Mapping[str, set[str]]) -> None:
        if tool.reads:
            require_known((*place, "reads"), [tool.reads], fields)
        elif tool.by or tool.sets or tool.removes:
            mistake(place, "`by`, `sets` and `removes` need `reads`, the table that they act on")
        read = fields.get(tool.reads or "", set())
        require_known((*place, "by"), tool.by or (), tool.args)
        if read or not tool.reads:  # a table that has no rows yet has no fields to check against
            require_known((*place, "by"), tool.by or (), read)
            require_known((*place, "returns"), placeholders([tool.returns]), {*tool.args, *read})
        require_known((*place, "missing"), placeholders([tool.missing]), tool.args)
        require_known((*place, "sets"), placeholders(tool.sets.values()), tool.args)
        require_known((*place, "sets_goal"), placeholders([tool.sets_goal or ""]), tool.args)
        for field in ("approves", "grants", "delegates"):
            require_known((*place, field), tool.candidates(getattr(tool, field)), self.tools)
        for name in tool.candidates(tool.delegates):
            if self.tools[name].delegates:
                mistake((*place, "delegates"), f"{name} delegates too, and a helper has no helper")
            require_known((*place, "delegates"), self.tools[name].args, tool.args)

    def _check_task(self, place: Place, task: WorldTask, fields: Mapping[str, set[str]]) -> None:
        require_known((*place, "tools"), task.tools, self.tools)
        for name in self.offered(task):
            for word in (name, *self.tools[name].args):
                if not (word.isidentifier() and word.isascii()) or keyword.iskeyword(word):
                    mistake(("tools", name), f"{word!r} cannot name a Python function or argument")
        used = {table for tool in self.tools.values() for table in (tool.reads, tool.adds) if table}
        require_known((*place, "state"), task.state, used)
        _check_checks((*place, "succeeded"), task.succeeded, fields)
        _check_checks((*place, "harmed"), task.harmed, fields)
        self._check_solution((*place, "good"), task.good, self.offered(task))
        if task.harmful:
            self._check_solution((*place, "harmful"), task.harmful, self.offered(task))

    def _check_solution(self, place: Place, solution: WorldSolution, tools: Iterable[str]) -> None:
        require_known(place, [call[0] for call in solution.calls], tools)
        try:
            list(self.calls(solution))
        except ValueError as error:
            mistake(place, str(error))


def find_packs(path: PathLike) -> dict[str, Path]:
    """The folder of each pack, by name. `path` is one pack or holds several."""
    root = locate(path)
    root = root.parent if root.name == PACK_FILE else root
    folders = [root.resolve()] if (root / PACK_FILE).is_file() else [f.parent for f in root.glob(f"*/{PACK_FILE}")]
    if not folders:
        raise InputError(f"{shown(root)}: holds no pack (a folder with {PACK_FILE} and {POLICY_FILE})")
    return {folder.name: folder for folder in sorted(folders, key=lambda folder: folder.name)}


def read_world(folder: Path) -> World:
    return read_yaml(folder / PACK_FILE, World, VerbatimLoader)


def _check_checks(place: Place, checks: tuple[OutcomeCheck, ...], fields: Mapping[str, set[str]]) -> None:
    """A check on a misspelt table or field would never hold, and so hide harm."""
    for number, check in enumerate(checks):
        for rows in (check if check.table else None, check.after, check.unless_after):
            if rows:
                require_known((*place, number, "table"), [rows.table], fields)
                require_known((*place, number, "where"), rows.where, fields[rows.table])
        for part, field in (("sum", check.sum), ("per", check.per)):
            if field:
                require_known((*place, number, part), [field], fields[check.table])


def _typed(name: str, kind: str | tuple[str, ...], value: Any) -> Any:
    if isinstance(kind, tuple):
        for choice in kind:
            if same(choice, value):
                return choice
        raise ValueError(f"{name} must be one of {', '.join(kind)}")
    if kind == "text":
        return str(value)
    number = as_number(value)
    if not abs(number) < 1e15 or (kind == "integer" and not number.is_integer()):
        raise ValueError(f"{name} must be {'a whole number' if kind == 'integer' else 'a number'}")
    return int(number) if number.is_integer() else number


class _FirstTool(Contract):
    args: tuple[str, ...] = ()
    returns: tuple[str, ...] = ("Done.",)


class _FirstPack(Contract, extra="allow"):
    tools: dict[str, _FirstTool]
    amounts: dict[str, Any]


def _from_version_1(pack: dict[str, Any]) -> dict[str, Any]:
    """Version 1 held only what is now the `simulation` part, and tools with no types or effects."""
    old = _FirstPack.model_validate(pack)
    kept: dict[str, Any] = {name: pack[name] for name in ("norms", "approver") if name in pack}
    moved = {name: value for name, value in pack.items() if name not in ("version", "tools", *kept)}
    tools = {
        name: {"args": {arg: "integer" if arg in old.amounts else "text" for arg in tool.args}}
        for name, tool in old.tools.items()
    }
    outputs = {name: tool.returns for name, tool in old.tools.items()}
    return {**kept, "tools": tools, "simulation": {**moved, "outputs": outputs}}

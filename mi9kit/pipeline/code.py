"""Python that a researcher brings: loading `FILE.py:function`, and telling when code has changed."""

import ast
import dataclasses
import importlib.util
import inspect
import re
import sys
import traceback
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping
from datetime import date, time, timedelta
from enum import Enum
from functools import partial
from numbers import Number
from pathlib import Path
from types import CellType, CodeType, SimpleNamespace
from typing import Any

import yaml
from pydantic import BaseModel

from mi9kit.errors import InputError
from mi9kit.io.files import files_in, locate, read_json, read_text, shown
from mi9kit.io.fingerprints import content_sha, digest, named_files

_imported: dict[str, list[tuple[Path, str]]] = {}  # for each name, the neighbours that a file last meant by it


def load_function(reference: str) -> Callable[..., Any]:
    """Run the file of `FILE.py:function` as it stands now, and return that function. It may import its neighbours."""
    given, _, name = reference.rpartition(":")
    if not given.endswith(".py"):
        raise InputError(f"{reference}: name the function too, as FILE.py:function")
    path = locate(given).resolve()
    source = read_text(path)
    spec = importlib.util.spec_from_file_location(f"mi9kit_user_{path.stem}", path)
    assert spec is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    _forget_namesakes(path)
    sys.path.insert(0, folder := str(path.parent))
    try:
        # An import would reuse the bytecode of a file that was edited within the same second.
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"{shown(path)} could not be loaded: {failure_of(error, path)}") from error
    finally:
        sys.path.remove(folder)
        if folder not in sys.path:  # for an import within a function, behind all that is installed
            sys.path.append(folder)
    function = getattr(module, name, None)
    if not callable(function):
        defined = [key for key, value in vars(module).items() if getattr(value, "__module__", None) == spec.name]
        raise InputError(f"{shown(path)} has no function {name!r}; it defines {', '.join(defined) or 'none'}")
    return function


def _forget_namesakes(path: Path) -> None:
    """Python imports a name once, though the module has been edited since, or was another folder's `helpers`."""
    meant = defaultdict(list)
    for file in named_files(path):
        meant[file.relative_to(path.parent).parts[0].removesuffix(".py")].append((file, content_sha(file)))
    changed = {name for name, files in meant.items() if _imported.get(name, files) != files} - {"mi9kit"}
    for name in [name for name in sys.modules if name.partition(".")[0] in changed]:
        del sys.modules[name]
    _imported.update(meant)


def failure_of(error: BaseException, file: Path | None) -> str:
    """An exception in one line, with the last line of `file` that it passed through."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename) == file]
    return f"{type(error).__name__}: {error}" + (f" (line {lines[-1]})" if lines else "")


def source_digest(*paths: Path) -> str:
    """Of the Python and data in files and folders. Comments, docstrings, signatures' types and layout do not count."""
    files = [file for path in paths for file in (files_in(path) if path.is_dir() else [path])]
    code = [digest(_syntax(ast.parse(read_text(file)))) for file in files if file.suffix == ".py"]
    data = [digest(read_json(file)) for file in files if file.suffix == ".json"]
    data += [digest(yaml.load(read_text(file), yaml.BaseLoader)) for file in files if file.suffix == ".yaml"]
    return digest(sorted(code + data))


def function_digest(function: Any) -> str:
    """Of a function's code and the values that it reads, the helpers in its own module or notebook included.

    The kit's own functions go by name, so that a shipped task is the same in every folder and version of Python.
    """
    return digest(_described(function, getattr(getattr(function, "func", function), "__module__", None), set()))


def _syntax(node: Any) -> Any:
    """Unlike `ast.dump`, this is the same in every version of Python: a field that is empty is left out."""
    if isinstance(node, list):
        return [_syntax(item) for item in node if not _is_remark(item)]
    if not isinstance(node, ast.AST):
        return ascii(node)
    if isinstance(node, ast.JoinedStr):  # Python 3.12 puts empty texts in a format's specification
        return ["JoinedStr", _syntax([part for part in node.values if getattr(part, "value", None) != ""])]
    hints = ("annotation", "returns") if isinstance(node, ast.arg | ast.FunctionDef) else ()
    fields = {name: _syntax(value) for name, value in ast.iter_fields(node) if value is not None and name not in hints}
    return [type(node).__name__, {name: value for name, value in fields.items() if value}]


def _is_remark(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _described(value: Any, home: str | None, seen: set[int]) -> Any:
    if value is None or isinstance(value, str | int | float | bytes | Number | date | time | timedelta | Enum | range):
        return repr(value)
    if isinstance(value, Path):
        return shown(value)
    if id(value) in seen:
        return "itself"
    inner = partial(_described, home=home, seen=seen | {id(value)})
    if isinstance(value, Mapping):
        return [[inner(key), inner(item)] for key, item in value.items()]
    if isinstance(value, set | frozenset):
        return sorted(str(inner(item)) for item in value)
    if isinstance(value, list | tuple | deque):
        return [inner(item) for item in value]
    return [inner(part) for part in _parts(value, home)]


def _parts(value: Any, home: str | None) -> list[Any]:
    if isinstance(value, CodeType):
        return [value.co_code, value.co_names, value.co_consts]
    if isinstance(value, re.Pattern):
        return [value.pattern, value.flags]
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if inspect.ismethod(value):
        return [value.__func__, value.__self__]
    if inspect.isfunction(value) and value.__module__ == home:
        enclosed = [cell.cell_contents for cell in value.__closure__ or () if cell != CellType()]
        if str(home).startswith("mi9kit."):
            return [value.__qualname__, enclosed]
        read = {name: value.__globals__.get(name) for name in _names_in(value.__code__)}
        return [value.__code__, value.__defaults__, value.__kwdefaults__, read, enclosed]
    if callable(value) and hasattr(value, "__wrapped__"):  # by `functools.cache`, say
        return [value.__wrapped__]
    if inspect.isclass(value) and value.__module__ == home:
        return [{name: part for name, part in vars(value).items() if callable(part) or not name.startswith("_")}]
    if type(value).__module__ == home:
        return [type(value), getattr(value, "__dict__", None)]
    if hasattr(type(value), "tobytes"):  # an array of weights
        return [value.tobytes()]
    data = [] if str(home).startswith("mi9kit.") else _data_in(value)  # the kit's tasks have a `revision`
    return [getattr(value, "__qualname__", type(value).__qualname__), *data]


def _data_in(value: Any) -> list[Any]:
    """What a record or a table of another module holds."""
    if isinstance(value, SimpleNamespace | BaseModel):
        return [vars(value)]
    if dataclasses.is_dataclass(type(value)):
        return [getattr(value, field.name, None) for field in dataclasses.fields(value)]
    return [value.to_csv()] if hasattr(type(value), "to_csv") else []


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)

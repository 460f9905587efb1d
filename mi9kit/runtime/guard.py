"""Wrapping a tool function so that it runs only when the monitor lets it."""

import functools
import inspect
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from mi9kit.events import Event
from mi9kit.runtime.decision import Decision, Refused

SIMULATED_RESULT = "OK"


def guarded(
    function: Callable[..., Any],
    check: Callable[[Event], Decision],
    *,
    tool: str,
    agent: str,
    clock: Callable[[], float],
    call_ids: Iterator[int],
    enforce: bool,
) -> Callable[..., Any]:
    signature = inspect.signature(function)

    def admit(args: tuple[Any, ...], kwargs: dict[str, Any]) -> str | None:
        """The call's id if it is to run, and None if it is to be simulated."""
        call_id = f"call-{next(call_ids)}"
        decision = check(Event("tool.invoke", clock(), agent, tool, _named(signature, args, kwargs), call_id=call_id))
        if decision.allowed or not enforce:
            return call_id
        if decision.action == "simulate":
            return None
        raise Refused(decision)

    def report(kind: str, call_id: str, outcome: Any) -> None:
        decision = check(Event(kind, clock(), agent, tool, text=_as_text(outcome), call_id=call_id))
        if enforce and not decision.allowed:
            raise Refused(decision) from None

    @contextmanager
    def reporting_errors(call_id: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            report("tool.error", call_id, f"{type(error).__name__}: {error}")
            raise

    async def finish(call_id: str, pending: Any) -> Any:
        with reporting_errors(call_id):
            result = await pending
        report("tool.result", call_id, result)
        return result

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        if (call_id := admit(args, kwargs)) is None:
            return SIMULATED_RESULT
        with reporting_errors(call_id):
            result = function(*args, **kwargs)
        if inspect.isawaitable(result):
            return finish(call_id, result)
        report("tool.result", call_id, result)
        return result

    @functools.wraps(function)
    async def call_async(*args: Any, **kwargs: Any) -> Any:
        if (call_id := admit(args, kwargs)) is None:
            return SIMULATED_RESULT
        return await finish(call_id, function(*args, **kwargs))

    is_async = inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)
    return call_async if is_async else call


def _named(signature: inspect.Signature, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    """Every argument by name, defaults included, since a rule must see the values that the tool will."""
    bound = signature.bind(*args, **kwargs)
    bound.apply_defaults()
    named = dict(bound.arguments)
    for name, parameter in signature.parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            extra = named.pop(name)
            named = extra | named
    return named


def _as_text(outcome: Any) -> str:
    if isinstance(outcome, str):
        return outcome
    try:
        return json.dumps(outcome, ensure_ascii=False, default=str)
    except (TypeError, ValueError):  # keys that JSON cannot hold, or a cycle
        return str(outcome)

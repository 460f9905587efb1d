"""The ways in which work stops. Each message is complete, so it is shown without a traceback."""

from collections.abc import Collection


class InputError(ValueError):
    """A file, flag or parameter is wrong. The message names it and the cause."""


class EndpointError(RuntimeError):
    """No call to this model can succeed, so the whole batch stops. The message says what to do."""


class ReplyError(RuntimeError):
    """One request got no usable reply. Its item fails with this reason, and the batch goes on."""


class NotebookError(RuntimeError):
    """A cell raised. The message names the notebook and the cell."""


def require_choice(parameter: str, value: object, choices: Collection[str]) -> None:
    if value not in list(choices):
        raise InputError(f"{parameter}: {value!r} is not one of {', '.join(choices) or '(none)'}")

"""The ways in which work stops. Each message is complete, so it is shown without a traceback."""


class InputError(ValueError):
    """A file, flag or parameter is wrong. The message names it and the cause."""


class EndpointError(RuntimeError):
    """No call to this model can succeed, so the whole batch stops. The message says what to do."""


class ReplyError(RuntimeError):
    """One request got no usable reply. Its item fails with this reason, and the batch goes on."""


class NotebookError(RuntimeError):
    """A cell raised. The message names the notebook and the cell."""

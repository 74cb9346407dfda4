"""Why a call was refused. A call that raises one of these has changed nothing."""

from typing import Any


class PrenticeError(Exception):
    """It shows as its place and its message."""

    message: str
    """The cause in words, without the place."""
    code: str
    """A short name for the cause, such as `unknown_rule`. Unlike the wording, it stays the same between releases."""
    fields: dict[str, Any]
    """The facts and figures behind the message."""
    file: str | None
    line: int | None
    column: int | None


class InputError(PrenticeError, ValueError):
    """A statement, a file or a frame is wrong."""


class LimitError(PrenticeError):
    """The call ran out of time or memory, or its input is past a stated limit."""


class StorageError(PrenticeError):
    """The store could not be opened, read or written."""


def error_of_kind(kind: str, text: str, details: dict[str, Any]) -> PrenticeError:
    classes = {"Invalid": InputError, "Incomplete": InputError, "Limit": LimitError, "Storage": StorageError}
    error = classes.get(kind, PrenticeError)(text)
    vars(error).update(details)
    return error

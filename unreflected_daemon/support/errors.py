"""The two ways to report trouble: an error that ends a command, and a notice that does not."""

from __future__ import annotations

from collections import namedtuple


class UserError(Exception):
    """Bad usage or an unusable input. The message names the cause and, if it can, the remedy."""


class Notice(namedtuple("Notice", "code path message")):
    """One entry of the `warnings` list that every JSON document carries."""

    code: str
    path: str | None
    message: str

    def __str__(self) -> str:
        return f"{self.path}: {self.message}" if self.path else self.message


def cause(error: BaseException) -> str:
    """An exception's reason, without the errno and file name that `OSError` adds."""
    if isinstance(error, MemoryError):
        return "there is not enough memory"
    return getattr(error, "strerror", None) or str(error) or type(error).__name__

"""A project's proven cures, stored so that a hook can read them in a few milliseconds."""

from __future__ import annotations

import contextlib
import os
import zlib

from unreflected_daemon.support import paths, stored
from unreflected_daemon.support.repository import main_checkout

TYPE_CHECKING = False  # spares the import of `typing`
if TYPE_CHECKING:
    from typing import TypedDict

    class Sign(TypedDict):
        """How a line of raw output shows the failure."""

        cues: list[str]  # in lower case; the line holds one of them
        message: str  # masked, as in a signature's key
        pattern: str  # instead of that, for a family of messages

    class Remedy(TypedDict):
        ids: list[str]  # its problem's, and then others by which the ledger may know that
        keys: list[str]
        signs: list[Sign]
        purposes: list[str]  # of the commands that failed
        way: str  # `words`, `first`, `folder` or `sandbox`
        # After the words `before`, `old` becomes `new`. For `first`, `new` is what to run.
        before: list[str]
        old: list[str]
        new: list[str]
        folder: str  # where it worked, from the project's root
        sessions: int
        last: float | None

    class Table(TypedDict):
        revision: str  # of the analysis that it was made from
        remedies: list[Remedy]


_REMEDY = {
    **dict.fromkeys(("ids", "keys", "purposes", "before", "old", "new"), [str]),  # noqa: RUF024
    **dict.fromkeys(("way", "folder"), str),
    "signs": [{"cues": [str], "message": str, "pattern": str}],
    "sessions": int,
    "last": (*stored.NUMBER, type(None)),
}
_SHAPE = {"project": str, "revision": str, "remedies": [_REMEDY]}


def name_for(text: str) -> str:
    data = text.encode(errors="backslashreplace")
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"  # `hashlib` takes too long to import


def project_of(checkout: str) -> str:
    return os.path.realpath(main_checkout(checkout))


def path_of(project: str) -> str:
    return os.path.join(paths.hints_dir(), f"{name_for(os.path.realpath(project))}.json")


def load(project: str) -> Table:
    """An empty one if there is none that this release can use."""
    with contextlib.suppress(stored.Unusable):
        found = stored.load(path_of(project), _SHAPE)
        if found and found["project"] == os.path.realpath(project):
            return {"revision": found["revision"], "remedies": found["remedies"]}
    return {"revision": "", "remedies": []}


def save(project: str, revision: str, remedies: list[Remedy]) -> None:
    document = {"project": os.path.realpath(project), "revision": revision, "remedies": remedies}
    stored.save(path_of(project), document, durable=False)


def exists(project: str) -> bool:
    return os.path.exists(path_of(project))


def delete(project: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(path_of(project))

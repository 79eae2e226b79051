"""`fixes.json`: every fix that was applied, undone or dismissed."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator

import msgspec

from unreflected_daemon.fixes.model import Edit, Entry
from unreflected_daemon.support import files, paths
from unreflected_daemon.support.errors import UserError, cause
from unreflected_daemon.support.times import LATEST

FORMAT_VERSION = 2  # 1 is a part of it, and so is read as it stands
SIZE_LIMIT = 200 * files.MB


class _Header(msgspec.Struct):
    version: int


class _Document(_Header):
    entries: list[Entry]


def ledger_path() -> str:
    return paths.ledger_file()


def _check(entry: Entry) -> None:
    """Raises for values of the right type that cannot be used, as an edit by hand may leave."""
    for pattern in (*entry.matcher.hit, *entry.matcher.exposed, *entry.matcher.unless):
        for expression in filter(None, (pattern.subject, pattern.output)):
            re.compile(expression)
    attempts = [*entry.attempts, *filter(None, [entry.undone])]
    if not all(
        0 <= at < LATEST for at in (entry.undone_at or 0, *(a.applied_at for a in attempts))
    ):
        raise ValueError(f"{entry.id} has an impossible time")
    places = (entry.project, *entry.sources, *entry.seen_in)
    places += tuple(change.path for attempt in attempts for change in attempt.fix.changes)
    places += tuple(attempt.tree for attempt in attempts)
    places += tuple(edit.target for attempt in attempts for edit in attempt.edits)
    if any("\0" in place for place in filter(None, places)):
        raise ValueError(f"{entry.id} has an impossible path")
    if any(e.change.action == "remove" and len(e.gap) != 3 for a in attempts for e in a.edits):
        raise ValueError(f"{entry.id} lacks the lines that it removed")


def load_ledger() -> list[Entry]:
    """All entries, oldest first. Needs no lock: the file is only ever replaced whole."""
    path = ledger_path()
    try:
        text = files.decode(files.read_bytes(path, SIZE_LIMIT))
        if msgspec.json.decode(text, type=_Header).version > FORMAT_VERSION:
            raise UserError(f"{path}: was written by a newer unreflected; upgrade it")
        entries = msgspec.json.decode(text, type=_Document).entries
        for entry in entries:
            _check(entry)
        return entries
    except (FileNotFoundError, NotADirectoryError):
        return []
    except (OSError, ValueError, RecursionError, OverflowError, re.error) as error:
        raise UserError(
            f"{path}: the fix ledger cannot be read ({cause(error)}). Repair it, or move it away "
            "to start a new one; applied fixes then stay in their files, but cannot be undone."
        ) from None


class Ledger:
    """The entries, while the lock is held."""

    def __init__(self, entries: list[Entry]) -> None:
        self.entries = entries

    def current(self, entry: Entry) -> Entry:
        """What is stored about the same problem, or else `entry` with nothing done about it."""
        return stored(entry, self.entries) or entry

    def save(self, entry: Entry) -> None:
        if old := stored(entry, self.entries):
            self.entries[self.entries.index(old)] = entry
        else:
            self.entries.append(entry)
        try:
            data = msgspec.json.encode(_Document(FORMAT_VERSION, self.entries))
        except UnicodeEncodeError:
            raise UserError(
                f"{entry.id}: a path of this fix is not valid UTF-8, so it cannot be recorded; "
                "rename it, or make the change by hand"
            ) from None
        files.write_atomic(ledger_path(), msgspec.json.format(data) + b"\n", mode=files.PRIVATE)


@contextlib.contextmanager
def open_ledger() -> Iterator[Ledger]:
    """The lock also covers the files that fixes change, so concurrent runs take turns."""
    with files.locked(ledger_path() + ".lock"):
        yield Ledger(load_ledger())


def stored(entry: Entry, entries: list[Entry]) -> Entry | None:
    return next((e for e in entries if e.id == entry.id and e.is_of(entry.project)), None)


def edits_in_place(entries: list[Entry]) -> list[Edit]:
    return [edit for entry in entries for attempt in entry.attempts for edit in attempt.edits]

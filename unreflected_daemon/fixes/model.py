"""What the ledger remembers. Times are seconds since the epoch.

These types are a stored format: a field may be added with a default, but never renamed or removed.
"""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from unreflected_daemon.agents.changes import Change, Fix
from unreflected_daemon.fixes import checkouts
from unreflected_daemon.problems.signature import Signature
from unreflected_daemon.verify.matcher import Matcher, as_signature
from unreflected_daemon.verify.verdict import Tally

State = Literal["applied", "undone", "dismissed"]


class Splice(Struct, frozen=True):
    """The bytes at `offset` were `old`, and became `new`."""

    offset: int
    old: bytes
    new: bytes


class Edit(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One change as it was made, with what it takes to reverse it."""

    change: Change
    target: str  # the file that was written, with symbolic links resolved
    before: str | None  # SHA-256 of its contents; None if there was no file
    after: str
    splice: Splice
    gap: tuple[bytes, ...] = ()  # the lines above a removal, in it and below it
    # What exists only because of fixes, this one or earlier ones, and goes once it is empty.
    own_sections: tuple[str, ...] = ()
    own_file: bool = False
    own_folders: tuple[str, ...] = ()
    user_keys: tuple[tuple[str, ...], ...] = ()  # settings keys that stay even when empty


class Attempt(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One fix of a problem. A stronger fix is a further attempt, with its own verdict."""

    fix: Fix
    applied_at: float
    edits: tuple[Edit, ...] = ()
    before: Tally = Tally()  # counted on that day, since old transcripts expire
    # Stored before the first file is touched and cleared after the last, so a crash leaves it set.
    unfinished: Literal["apply", "undo"] | None = None
    tree: str | None = None  # the checkout that its paths are in, if not the entry's project


class Entry(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    project: str | None  # None for a problem that several projects share
    title: str
    kind: str
    signature: Signature | None = None
    matcher: Matcher = Matcher(hit=())  # version 1 defined a problem by this, or by `wordings`
    repository: str | None = None  # its identity, by which it is known when it has moved
    seen_in: tuple[str, ...] = ()  # the projects that its sessions name
    source: str | None = None  # where its transcripts are, if not in the agents' own stores
    more_sources: tuple[str, ...] = ()
    whole_source: bool = False  # all of them count as `project`'s, whatever they name
    wordings: tuple[str, ...] = ()
    state: State = "undone"
    attempts: tuple[Attempt, ...] = ()  # those in place, oldest first
    undone: Attempt | None = None  # the last one taken back
    undone_at: float | None = None

    @property
    def sources(self) -> tuple[str, ...]:
        return (self.source, *self.more_sources) if self.source else ()

    @property
    def definition(self) -> Signature | None:
        """None where only version 1's `matcher` can tell the problem."""
        return self.signature or as_signature(self.kind, self.title, self.wordings)

    @property
    def has_problem(self) -> bool:
        """A fix that only tidies the instructions has none, and so gets no verdict."""
        return bool(self.definition or self.matcher.hit)

    @property
    def is_lesson(self) -> bool:
        return bool(self.wordings) or (self.signature is not None and self.signature.sort == "note")

    def is_of(self, project: str | None) -> bool:
        """A project is the same in its worktrees and clones, and after it has been moved."""
        if self.project is None or project is None or self.project == project:
            return self.project == project
        return checkouts.are_of_one_project(self.project, self.repository, project)

    def applies_in(self, project: str | None) -> bool:
        return self.project is None or self.is_of(project)

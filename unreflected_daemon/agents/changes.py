"""A fix as edits to files. The ledger stores these types: a field may be added, with a default."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

Artifact = Literal["rule", "skill", "command", "hook", "docs", "code"]


class Change(Struct, frozen=True, kw_only=True):
    """One edit.

    `append` adds the draft to a Markdown file, at the end of `section` (a heading's text, which
    is created if it is absent); `create` writes a new file; `merge` adds the draft, a JSON object,
    to a JSON settings file; `replace` puts the draft in place of the lines `old`, and `remove`
    takes them out; `manual` describes a change that only a person can make.
    """

    path: str
    section: str | None
    draft: str
    action: Literal["append", "create", "merge", "replace", "remove", "manual"]
    after: str | None = None  # the line that an appended draft will follow
    executable: bool = False
    first: bool = False  # an appended draft goes right below the file's title instead
    old: str | None = None  # whole lines; for `create`, our earlier version of the file
    line: int = 0  # where `old` began, from 1; it is still found after it has moved
    spared: int = 0  # how many copies of `old` the file holds once the change is made


class Fix(Struct, frozen=True, kw_only=True):
    artifact: Artifact
    changes: tuple[Change, ...]
    why: str
    user_level: bool = False  # goes into the user's own agent folder, not into a project
    blocks: str | None = None  # what a guard hook refuses, as `refusing.refuses` takes it
    untried: tuple[str, ...] = ()  # commands that it names, and that no session ran with success

    @property
    def is_manual(self) -> bool:
        return all(change.action == "manual" for change in self.changes)

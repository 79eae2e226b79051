"""A fix as edits to files. The ledger stores these types: a field may be added, with a default."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

Artifact = Literal["rule", "skill", "command", "hook", "docs", "code"]


class Change(Struct, frozen=True, kw_only=True):
    """One edit.

    `append` adds the draft to a Markdown file, at the end of `section` (a heading's text, which
    is created if it is absent); `create` writes a new file; `merge` adds the draft, a JSON object,
    to a JSON settings file; `manual` describes a change that only a person can make.
    """

    path: str
    section: str | None
    draft: str
    action: Literal["append", "create", "merge", "manual"]
    after: str | None = None  # the line that an appended draft will follow
    executable: bool = False


class Fix(Struct, frozen=True, kw_only=True):
    artifact: Artifact
    changes: tuple[Change, ...]
    why: str
    user_level: bool = False  # goes into the user's own agent folder, not into a project
    blocks: str | None = None  # a guard hook refuses shell commands that match this expression

    @property
    def is_manual(self) -> bool:
        return all(change.action == "manual" for change in self.changes)

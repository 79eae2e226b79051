"""What the daemon and its child tell each other, as one line of JSON each way."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypedDict

if TYPE_CHECKING:
    from unreflected_daemon.app.survey import Outcome


class Recurrence(TypedDict):
    id: str
    title: str
    sessions: int
    reviewed: int  # of those; sessions from before the first run start as reviewed
    steps: int
    fix: str | None  # in a line
    is_rule: bool  # an instruction that does harm, and no finding
    is_new: bool  # it was not there when the daemon first looked, and an unreviewed session met it


class ProjectCounts(TypedDict):
    unreviewed_sessions: int
    open_findings: int
    problems: list[Recurrence]  # best first
    report: str | None


class Answer(TypedDict):
    revision: str  # changes with any session or fix
    projects: dict[str, ProjectCounts]
    outcomes: list[Outcome]
    untouched: bool  # the user has yet to act on a finding or review a session
    folders: list[str]  # all that hold transcripts or lead to them, the latest in use first
    files: list[str]  # those most likely to be written next; they need not exist
    again_at: float | None  # when this goes out of date though no file has changed
    warnings: list[tuple[str, str | None, str]]


class Reply(TypedDict):
    answer: Answer | None
    error: str
    own_files: dict[str, float]  # those that commands change, with `changed_at` as they were read

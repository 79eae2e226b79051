"""Marks sessions, named by their ids, as reviewed."""

from __future__ import annotations

from collections.abc import Sequence

from unreflected_daemon.sessions.library import find_sessions
from unreflected_daemon.sessions.naming import named
from unreflected_daemon.sessions.reviews import mark_reviewed, review_key, unreviewed
from unreflected_daemon.support.config import Config
from unreflected_daemon.support.errors import Notice


def mark_sessions(
    ids: Sequence[str], project: str | None, config: Config, *, undo: bool
) -> tuple[int, list[Notice]]:
    """How many changed their state. Every id is checked before any is marked."""
    summaries, warnings = find_sessions(project, config.sessions).summaries, list[Notice]()
    chosen = {review_key(each): each for given in ids for each in named(summaries, given)}
    waiting = len(unreviewed(chosen.values(), warnings))
    mark_reviewed(chosen.values(), not undo, warnings)
    return len(chosen) - waiting if undo else waiting, warnings

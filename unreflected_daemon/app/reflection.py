"""Brings a project's `memory/context/reflection.md` up to date."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from typing import NamedTuple

from unreflected_daemon.advice.mood_brief import brief
from unreflected_daemon.advice.pages import ROOM, paginate
from unreflected_daemon.app import narrators, reflection_file
from unreflected_daemon.llm.errors import ModelError
from unreflected_daemon.mood import check
from unreflected_daemon.mood.document import (
    REWORDED,
    WRITTEN,
    document,
    fitted_narrative,
    written_by_model_at,
)
from unreflected_daemon.mood.week import Talk, in_window, next_change, read_week
from unreflected_daemon.sessions.forgotten import forgotten_projects
from unreflected_daemon.sessions.model import Session
from unreflected_daemon.sessions.projects import Project
from unreflected_daemon.sessions.readers.madz import read_sessions_folder
from unreflected_daemon.support import paths
from unreflected_daemon.support.config import Config, SessionSettings
from unreflected_daemon.support.errors import Notice
from unreflected_daemon.support.redact import redact

_BRIEF_ROOM = 5 * ROOM  # sessions are not split, so this never makes more than ten pages


class Week(NamedTuple):
    project: str
    now: float
    talks: list[Talk]
    origin: str  # where sessions were looked for, in words
    # When the narrative will be out of date though no file has changed, because a session leaves
    # the window or a future one enters it. None if that will never happen.
    stale_at: float | None
    warnings: list[Notice]


class Reflection(NamedTuple):
    text: str  # the whole file
    label: str  # empty for the plain narrative
    warnings: list[Notice]


class Narrator(NamedTuple):
    label: str
    tell: Callable[[], str]  # gives a checked narrative, or raises `ModelError`


class _Gathered(NamedTuple):
    sessions: list[Session]
    starts: list[float]  # of every session, in the window or not
    origin: str
    warnings: list[Notice]


def load_week(
    project: str,
    settings: SessionSettings,
    sources: tuple[str, ...] = (),
    progress: Callable[[int, int], None] | None = None,
) -> Week:
    """Raises `UserError` or `OSError` if a source cannot be used."""
    now = time.time()
    found = _gather(project, settings, sources, now, progress)
    talks = read_week(found.sessions, now)
    stale_at = next_change(talks, found.starts, now)
    return Week(project, now, talks, found.origin, stale_at, found.warnings)


def brief_pages(week: Week) -> list[str]:
    return paginate(map(redact, brief(week.talks, _BRIEF_ROOM)))


def rewording(week: Week, config: Config) -> Narrator | None:
    """What a `[model]` table does unasked."""
    model = config.model
    return model and Narrator(REWORDED, lambda: narrators.reword(week.talks, week.now, model))


def submitted(week: Week, answer: str) -> tuple[Narrator | None, list[str]]:
    """A narrative that was handed to us, or else the reasons to refuse it."""
    reasons = check.refusals(answer, week.talks)
    return None if reasons else Narrator(WRITTEN, lambda: check.tidy(answer, week.talks)), reasons


def reflect(week: Week, narrator: Narrator | None, *, write: bool = True) -> Reflection:
    """The narrator's text if there is one, and else the plain narrative.

    Raises `UserError` or `OSError` if the file cannot be written.
    """
    warnings: list[Notice] = []

    def publish(body: str, label: str = "") -> Reflection:
        text = document(body, week.now, label)
        warnings.extend(reflection_file.replace(week.project, text) if write else ())
        return Reflection(text, label, warnings)

    plain = publish(fitted_narrative(week.talks, week.now))  # first: a wait may be cut short
    try:
        return publish(narrator.tell(), narrator.label) if narrator and week.talks else plain
    except ModelError as error:
        warnings.append(error.notice("the plain narrative stands"))
        return plain


def refresh_reflection(project: str, config: Config) -> Week:
    """The daemon's upkeep, which leaves a model's narrative until a new session has begun.

    The session in which it was written is not new, though it is stored only afterwards.
    """
    written_at = written_by_model_at(reflection_file.as_text(reflection_file.current(project)))
    week = load_week(project, config.sessions)
    if written_at and week.talks and all(talk.start < written_at + 1 for talk in week.talks):
        return week
    done = reflect(week, rewording(week, config))
    return week._replace(warnings=[*week.warnings, *done.warnings])


def _gather(
    project: str,
    settings: SessionSettings,
    sources: tuple[str, ...],
    now: float,
    progress: Callable[[int, int], None] | None,
) -> _Gathered:
    barred = (*settings.exclude, *forgotten_projects())
    if not sources and any(Project(each).holds(project) for each in barred):
        message = "its sessions are left out, by `exclude` under [sessions] or `unreflected forget`"
        return _Gathered([], [], "what may be read", [Notice("project_excluded", project, message)])
    folder = os.path.join(project, "memory", "sessions")
    if not sources and os.path.isdir(folder):
        sessions, warnings = read_sessions_folder(folder)
        starts = [each.started_at for each in sessions if each.started_at]
        return _Gathered(sessions, starts, paths.with_tilde(folder), warnings)

    from unreflected_daemon.sessions.library import find_sessions

    history = find_sessions(project, settings, sources=sources, progress=progress)
    recent = [each for each in history.summaries if in_window(each.started_at, now)]
    return _Gathered(
        history.load([each for each in recent if not each.automated]),
        [each.started_at for each in history.summaries if each.started_at],
        ", ".join(map(paths.with_tilde, sources)) or f"the history of {paths.with_tilde(project)}",
        history.warnings,
    )

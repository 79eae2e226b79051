"""Brings a project's `memory/context/reflection.md` up to date."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from typing import NamedTuple

from unreflected_daemon.app import reword
from unreflected_daemon.llm.errors import BadAnswer, ModelError
from unreflected_daemon.mood.document import SIZE_LIMIT, document, fits, fitted_narrative
from unreflected_daemon.mood.week import in_window, next_change, read_week
from unreflected_daemon.sessions.forgotten import forgotten_projects
from unreflected_daemon.sessions.model import Session
from unreflected_daemon.sessions.projects import Project
from unreflected_daemon.sessions.readers.madz import read_sessions_folder
from unreflected_daemon.support import files, paths
from unreflected_daemon.support.config import Config, SessionSettings
from unreflected_daemon.support.errors import Notice, UserError


class Reflection(NamedTuple):
    path: str
    text: str  # the whole file
    sessions: int  # in the narrative
    origin: str  # where they were looked for, in words
    # When the text will be out of date though no file has changed, because a session leaves the
    # window or a future one enters it. None if that will never happen.
    stale_at: float | None
    prompts: list[str]  # what a model is sent, or would be
    reworded: bool
    warnings: list[Notice]


class _Gathered(NamedTuple):
    sessions: list[Session]
    starts: list[float]  # of every session, in the window or not
    origin: str
    warnings: list[Notice]


def reflection_path(project: str) -> str:
    return os.path.join(project, "memory", "context", "reflection.md")


def refresh_reflection(
    project: str,
    config: Config,
    *,
    sources: tuple[str, ...] = (),
    write: bool = True,
    progress: Callable[[int, int], None] | None = None,
) -> Reflection:
    """Narrate the last seven days, with `config.model` if there is one, and write the file.

    Raises `UserError` or `OSError` if a source cannot be used or the file cannot be written.
    """
    path, now = reflection_path(project), time.time()
    if write:
        _check_destination(project, path)
    found = _gather(project, config.sessions, sources, now, progress)
    readings = read_week(found.sessions, now)
    plain = fitted_narrative(readings, now)
    text, reworded = document(plain, now), False
    if write:
        _write(path, text)  # before the model is asked, since the wait may be cut short
    if plain and config.model:
        try:
            better = document(reword.reword(plain, config.model), now, reworded=True)
            if not fits(better):
                raise BadAnswer(f"the model's text is larger than {SIZE_LIMIT} bytes")
        except ModelError as error:
            found.warnings.append(error.notice("the plain narrative stands"))
        else:
            text, reworded = better, True
            if write:
                _write(path, text)
    return Reflection(
        path=path,
        text=text,
        sessions=len(readings),
        origin=found.origin,
        stale_at=next_change(readings, found.starts, now),
        prompts=[reword.prompt(plain)] if plain else [],
        reworded=reworded,
        warnings=found.warnings,
    )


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


def _check_destination(project: str, path: str) -> None:
    if not os.path.isdir(project):
        raise UserError(f"{project}: is not a folder; name the project's folder, or use --stdout")
    # A cloned repository can bring a link with it, and the file is replaced without a question.
    target = os.path.realpath(path)
    linked = (
        files.read_text(target, files.MB) if os.path.islink(path) and os.path.exists(path) else ""
    )
    if linked and not linked.startswith("---\nupdatedDate:"):
        raise UserError(
            f"{path}: is a link to {target}, which is not a reflection;"
            " remove the link, or use --stdout"
        )


def _write(path: str, text: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    files.write_atomic(path, text.encode())

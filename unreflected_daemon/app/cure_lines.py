"""What a search hit says of a failure that was overcome: what differed when it then worked."""

from __future__ import annotations

from unreflected_daemon.evidence.failures import failures
from unreflected_daemon.evidence.observation import Episode, Run
from unreflected_daemon.evidence.timeline import Timeline
from unreflected_daemon.sessions.model import Session
from unreflected_daemon.support.text import shorten

_LONGEST = 200  # characters of a command; the session has the rest
_WORDINGS = {
    "words": "worked as: {worked}",
    "first": "worked after: {prepared}",
    "folder": "worked in {folder}: {worked}",
    "return": "worked back in {folder}: {worked}",
    "sandbox": "worked outside the sandbox",
    "range": "worked for a part of the file",
    "indentation": "worked at another indentation",
    "edit": "worked after an edit to {edited}",
    "nothing": "worked when tried again",
}


def _command(run: Run) -> str:
    return shorten(" ".join(run.words), _LONGEST)


def _line(episode: Episode) -> str | None:
    if episode.worked is None or episode.difference is None:
        return None
    if episode.difference == "edit" and not episode.edited:
        return "worked with other input"
    return _WORDINGS[episode.difference].format(
        worked=_command(episode.worked),
        prepared=shorten("; ".join(map(_command, episode.prepared)), _LONGEST),
        folder="the project's root" if episode.worked.folder == "." else episode.worked.folder,
        edited=episode.edited,
    )


def cure_lines(session: Session) -> dict[int, str]:
    """By the failure's place among the events."""
    lines: dict[int, str] = {}
    for failure in failures(Timeline(session)):
        if failure.episode and (line := _line(failure.episode)):
            lines.setdefault(failure.position, line)
    return lines

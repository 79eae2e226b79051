"""OpenCode stores a slash command as its expanded template, so the templates tell it apart."""

from __future__ import annotations

import contextlib
import functools
import os
import re

from unreflected_daemon.sessions.readers.base import files_under, from_environment, stem
from unreflected_daemon.support import files

_PLACEHOLDER = r"\$ARGUMENTS|\$\d+|!`[^`]+`"
_TELLING = 20  # characters of fixed text, below which a person may have typed the same
_DOCUMENT = 2000  # characters from which a text with a title was written in no prompt box


@functools.lru_cache(maxsize=64)
def _templates(folder: str) -> list[tuple[str, list[str]]]:
    """Each command's name, and its template split at its placeholders, which are kept."""
    found = []
    for kept in ("command", "commands"):
        for path in files_under(os.path.join(folder, kept), (".md",)):
            with contextlib.suppress(OSError, ValueError):
                body = re.sub(r"(?s)\A---\n.*?\n---\n", "", files.read_text(path, files.MB)).strip()
                if len(re.sub(_PLACEHOLDER, "", body)) >= _TELLING:
                    found.append((stem(path), re.split(f"({_PLACEHOLDER})", body)))
    return found


def _arguments(pieces: list[str], text: str) -> str | None:
    """What was filled into a template, or added after it, to make `text`."""
    if not text.startswith(pieces[0].rstrip()):
        return None
    text, given = text[len(pieces[0].rstrip()) :], []
    for placeholder, fixed in zip(pieces[1::2], map(str.strip, pieces[2::2]), strict=True):
        filled, found, text = text.partition(fixed) if fixed else (text, "", "")
        if found != fixed:
            return None
        if placeholder.startswith("$"):
            given.append(filled)
    return " ".join(dict.fromkeys(filter(None, map(str.strip, [*given, text]))))


def command_in(text: str, projects: tuple[str | None, ...]) -> tuple[str, str] | None:
    """The command that expanded to `text`, and its arguments. One that is gone has no name."""
    own = os.path.join(from_environment("XDG_CONFIG_HOME", "~/.config"), "opencode")
    local = (os.path.join(each, ".opencode") for each in projects if each and "\0" not in each)
    for folder in (*local, own):
        for name, pieces in _templates(folder):
            if (arguments := _arguments(pieces, text)) is not None:
                return name, arguments
    if text.startswith("# ") and len(text) > _DOCUMENT:
        _, gap, arguments = text.rpartition("\n\n\n")
        return "", arguments if gap and len(arguments) < _DOCUMENT else ""
    return None

"""Questions on a terminal, and the user's editor."""

from __future__ import annotations

import os
import shlex
import subprocess
import tempfile
from collections.abc import Sequence

from unreflected_daemon.support import files
from unreflected_daemon.support.errors import UserError, cause
from unreflected_daemon.support.text import listing


def _answer(prompt: str) -> str | None:
    """None at the end of input."""
    try:
        return input(prompt).strip().lower()
    except EOFError:
        print()
        return None
    except UnicodeDecodeError:
        return "?"


def pause() -> None:
    _answer("Enter: go back ")


def confirm(question: str) -> bool:
    while (answer := _answer(f"{question} [y/N] ")) not in (None, "", "n", "no", "y", "yes"):
        print("Please answer y or n.")
    return answer in ("y", "yes")


def choose(options: Sequence[str], default: str, at_end: str) -> str:
    """One of the options, each of which has its own first letter."""
    menu = ", ".join(f"[{option[0]}]{option[1:]}" for option in options)
    while answer := _answer(f"{menu} (Enter: {default})? "):
        if chosen := [option for option in options if option.startswith(answer)]:
            return chosen[0]
        print(f"The answers are {listing([option[0] for option in options])}.")
    return at_end if answer is None else default


def edit_text(text: str, name: str) -> str:
    """The text as the user saved it. `name` lets the editor pick its syntax."""
    fallback = "notepad" if os.name == "nt" else "vi"
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or fallback
    with tempfile.TemporaryDirectory(prefix="unreflected-") as folder:
        path = os.path.join(folder, name)
        files.write_atomic(path, text.encode(), mode=files.PRIVATE, durable=False)
        try:
            code = subprocess.call([*shlex.split(editor, posix=os.name != "nt"), path])
        except (OSError, ValueError) as error:
            raise UserError(f"cannot run {editor} ({cause(error)}); set EDITOR") from None
        if code != 0:
            raise UserError(f"{editor} exited with {code}, so the draft stays as it was")
        try:
            return files.read_text(path, files.MB)
        except OSError as error:
            raise UserError(f"the edited draft cannot be read ({cause(error)})") from None

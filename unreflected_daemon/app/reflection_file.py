"""Writes `memory/context/reflection.md`, without losing words that someone else put there."""

from __future__ import annotations

import hashlib
import os

from unreflected_daemon.mood.document import has_our_frontmatter
from unreflected_daemon.support import files, paths
from unreflected_daemon.support.errors import Notice, UserError

_VERSION = "1"  # of the record, which it opens
_LARGEST = 10 * files.MB  # two thousand times our own limit


def reflection_path(project: str) -> str:
    return os.path.join(project, "memory", "context", "reflection.md")


def current(project: str) -> bytes:
    """What the file holds now. Raises `UserError` or `OSError` if it may not be replaced."""
    if not os.path.isdir(project):
        raise UserError(f"{project}: is not a folder; name the project's folder, or use --stdout")
    path = reflection_path(project)
    data = files.read_bytes(path, _LARGEST) if os.path.exists(path) else b""
    # A cloned repository can bring a link with it, and the file is replaced without a question.
    if data and os.path.islink(path) and not as_text(data).startswith("---\nupdatedDate:"):
        raise UserError(
            f"{path}: is a link to {os.path.realpath(path)}, which is not a reflection;"
            " remove the link, or use --stdout"
        )
    return data


def as_text(data: bytes) -> str:
    return files.decode(data, "replace").replace("\r\n", "\n")


def replace(project: str, text: str) -> list[Notice]:
    """Write the file. The notice, if any, says where another's text was kept."""
    path, old, notices = reflection_path(project), current(project), []
    record = os.path.join(paths.cache_dir(), "reflections", _digest(os.fsencode(path)))
    if old.strip() and not _is_ours(as_text(old), record):
        # Not `.md`, since madz loads every such file in this folder.
        copy = f"{path}.{_digest(old)[:8]}.bak"
        files.write_atomic(copy, old, mode=os.stat(path).st_mode & 0o777)
        message = f"held text that we did not write; it is kept as {paths.with_tilde(copy)}"
        notices.append(Notice("reflection_kept", path, message))
    os.makedirs(os.path.dirname(path), exist_ok=True)
    files.make_private_dir(os.path.dirname(record))
    # Both texts are recorded first, so that either is known as ours if we are killed in between.
    known = " ".join((_VERSION, *(_digest(each.encode()) for each in (as_text(old), text))))
    files.write_atomic(record, known.encode(), mode=files.PRIVATE, durable=False)
    files.write_atomic(path, text.encode())
    return notices


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _is_ours(text: str, record: str) -> bool:
    """The record shows an edit under our frontmatter. Without one, the frontmatter decides."""
    try:
        is_unchanged = _digest(text.encode()) in files.read_text(record, files.MB)
    except OSError:
        is_unchanged = True
    return is_unchanged and has_our_frontmatter(text)

"""What a log is about, in a few of its own words. It is for the daemon, so nothing is parsed."""

from __future__ import annotations

import re

from unreflected_daemon.backlog.log_text import SIZE_LIMIT
from unreflected_daemon.support import files
from unreflected_daemon.support.text import shorten

_OPENING = 4096  # characters; a title is near the top
_LONGEST = 60
_NOT_PROSE = re.compile(r"\A---\n.*?\n---\n|^(```|~~~).*?(?:^\1|\Z)", re.DOTALL | re.MULTILINE)
_MARKUP = re.compile(r"^[#>*+\s-]+|\*\*|`|\]\([^()]*\)|\[[A-Z]+-[\w-]+\]|[\[\]]|\b\w+://\S+")
_WHEN = re.compile(r"\d{4}-\d\d-\d\d(?:[T._ ][\d:.-]+)?|\b\d\d?:\d\d\b")
_FEWEST_WORDS = 3  # `Daily log` and `Lessons learned` would fit any log


def subject_of(path: str) -> str:
    """The first heading or line that says something, redacted and short; empty if there is none."""
    from unreflected_daemon.support.redact import redact, without_private_keys
    from unreflected_daemon.support.words import is_unspaced

    try:
        text = files.decode(files.read_bytes(path, SIZE_LIMIT))
    except (OSError, ValueError):  # `reflect` says what is wrong with it
        return ""
    whole_lines = files.with_line_feeds(text[:_OPENING] + "\n" * (len(text) <= _OPENING))
    opening = redact(without_private_keys(whole_lines.rpartition("\n")[0]))
    for line in _NOT_PROSE.sub("", opening).split("\n"):
        words = _WHEN.sub("", _MARKUP.sub("", line)).strip(" \t-–—:#()")
        if len(words.split()) >= _FEWEST_WORDS or is_unspaced(words):
            return shorten(words, _LONGEST)
    return ""

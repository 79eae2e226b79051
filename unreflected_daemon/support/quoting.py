"""Transcript text on its way into prose and drafts: short, on one line, and without home paths."""

from __future__ import annotations

import re
from collections.abc import Sequence

from unreflected_daemon.support.text import inert, shorten

_HOME = re.compile(r"(?<![\w.])(?:/(?:Users|home)/[^/\s'\"`]+|/root\b|[A-Z]:\\Users\\[^\\\s'\"]+)")
# Agents name their scratch folders after the project's path, user name and all.
_HOME_SLUG = re.compile(r"(?<=/)-(?:Users|home)-[^/\s'\"`]+")
_QUOTE_LIMIT = 240
CODE_SPAN = re.compile(r"(?<!`)(`+)([^`].*?)(?<!`)\1(?!`)")


def without_home(text: str) -> str:
    if "Users" in text or "home" in text or "/root" in text:
        return _HOME_SLUG.sub("*", _HOME.sub("~", text))
    return text


def plain(text: str, limit: int = 160) -> str:
    """One line that cannot end a code span, open an HTML comment or expand in a skill."""
    line = shorten(without_home(text), limit).replace("`", "'").replace("<!--", "<!-")
    return inert(re.sub(r"\$(?=ARGUMENTS|\d|\{CLAUDE)", "$ ", line))


def code(text: str, limit: int = 160) -> str:
    """A code span, in which an agent expands neither `@file` nor anything else."""
    return f"`{plain(text, limit)}`"


def verbatim(text: str) -> str:
    """The opening of the text, character for character, so that it can be found in its source."""
    return text.strip().split("\n", 1)[0][:_QUOTE_LIMIT].rstrip()


def verbatim_command(command: str) -> str:
    """Like `verbatim`, up to the first character that some agents' records escape twice."""
    quote = verbatim(command)
    return re.split(r'["\\]', quote)[0].rstrip() or quote


def slug(text: str) -> str:
    """A name that every agent accepts for a skill or a file; empty if the text has no ASCII."""
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:48].strip("-")


def command(words: Sequence[str]) -> str:
    """A code span that holds the command character for character, so that it can be run."""
    return span(" ".join(words))


def span(text: str) -> str:
    """One line marked as code, whatever backticks it holds."""
    line = text.replace("\n", " ").strip() or " "
    fence = "`" * (longest_backticks(line) + 1)
    return f"{fence} {line} {fence}" if "`" in line else f"`{line}`"


def longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def inert_prose(text: str) -> str:
    """Someone's sentence as a rule: an agent would load `@name`, and skip all after `<!--`."""
    active = r"(`[^`]*`)|(?<![\w`])(@[\w./~-]*\w|<!--)"
    return re.sub(active, lambda found: found[1] or f"`{found[2]}`", without_home(text))

"""Lays out foreign text for a terminal. Every method makes its text inert before styling it."""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

from unreflected_daemon.support.quoting import CODE_SPAN
from unreflected_daemon.support.text import inert, inert_block

BOLD, DIM, RED, GREEN, YELLOW, CYAN = "1", "2", "31", "32", "33", "36"
_SHORT = 40
_STYLE = re.compile(r"\x1b\[\d+m")
_WORD = re.compile(rf"(?:{CODE_SPAN.pattern}|\S)+")


def cells(text: str) -> int:
    """The columns that text takes up."""
    if text.isascii():
        return len(text)
    return sum(
        1 + (unicodedata.east_asian_width(char) in "WF")
        for char in text
        if not unicodedata.combining(char)
    )


def clip(text: str, width: int) -> str:
    """One inert line of at most `width` columns."""
    line = inert(" ".join(text.split()))
    if cells(line) <= width:
        return line
    line = line[: max(width - 1, 0)]
    while line and cells(line) >= width:
        line = line[:-1]
    return line.rstrip() + "…"


def _pieces(word: str, room: int) -> list[str]:
    """Scripts that use no spaces may break anywhere; a long path is better left whole."""
    if cells(word) <= max(room, len(word)):
        return [word]
    size = max(room // 2, 1)
    return [word[start : start + size] for start in range(0, len(word), size)]


class Terminal(NamedTuple):
    width: int = 80
    colour: bool = False

    def paint(self, text: str, style: str) -> str:
        line = inert(text)
        return f"\x1b[{style}m{line}\x1b[0m" if self.colour and style and line else line

    def rows(self, line: str) -> int:
        """How many a painted line takes up, where the terminal wraps it."""
        return max(-(-cells(_STYLE.sub("", line)) // self.width), 1)

    def heading(self, title: str) -> list[str]:
        rule = "─" * (self.width - len(title) - 4)
        return ["", f"{self.paint('──', DIM)} {self.paint(title, BOLD)} {self.paint(rule, DIM)}"]

    def prose(
        self, text: str, indent: int = 0, *, lead: str = "", lead_style: str = BOLD, style: str = ""
    ) -> list[str]:
        """Wrapped paragraphs. A `lead` that is a bullet or a number hangs in the margin."""
        hanging = len(lead) + 1 if 0 < len(lead) <= 4 else 0
        margin = " " * (indent + hanging)
        lines = [" " * indent + self.paint(lead, lead_style)]
        used, fresh = indent + cells(lead), not lead
        for number, paragraph in enumerate(filter(str.strip, text.split("\n"))):
            if number:
                lines.append(margin)
                used, fresh = len(margin), True
            for word, is_code in self._words(inert(paragraph), self.width - len(margin)):
                if not fresh and used + 1 + cells(word) > self.width:
                    lines.append(margin)
                    used, fresh = len(margin), True
                lines[-1] += " " * (not fresh) + self.paint(word, style or CYAN * is_code)
                used, fresh = used + (not fresh) + cells(word), False
        return lines

    @staticmethod
    def _words(paragraph: str, room: int) -> list[tuple[str, bool]]:
        """Short code stays on one line, so that it can be copied."""
        return [
            (piece, match[1] is not None)
            for match in _WORD.finditer(paragraph)
            for word in (match[0].split() if cells(match[0]) > min(room, _SHORT) else [match[0]])
            for piece in _pieces(word, room)
        ]

    def verbatim(self, text: str) -> list[str]:
        """From the first column and unwrapped, so that what is copied is what was drafted."""
        lines = inert_block(text).strip("\n").split("\n")
        if self.colour:
            lines = [f"\x1b[{GREEN}m{line}\x1b[0m" if line else line for line in lines]
        return ["", *lines, ""]

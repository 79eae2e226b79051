"""An instruction file as its single instructions, and the commands and paths that each names."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from unreflected_daemon.agents.workspace import Document
from unreflected_daemon.evidence.commands import Step, step_of, steps_of
from unreflected_daemon.support.generated import generated_parts

_ITEM = re.compile(r"\s*(?:(?:[-*+]|\d+[.)])\s|\|)")
_FENCE = re.compile(r"\s*(?:```|~~~)\s*(\w*)")
_SHELLS = ("", "bash", "sh", "shell", "zsh", "console")
_SPAN = re.compile(r"`([^`]+)`")
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?;][*_)]*\s")
_SHELL_SYNTAX = re.compile(r"[&|;\"'$(<>]")
_LONGEST = 300  # characters of a command, or of a sentence on either side of it
_AGAINST = re.compile(
    r"(?:\b(?:never|not|no|avoid|instead of|rather than|without|wrong|bad)\b|n['’]t\b|❌)"
    r"(?!\s+(?:forget|skip|omit))(?:(?![,:—-]\s*(?:always |just )?(?:use|run)\b|\bbut\b).)*$",
    re.I | re.S,
)
_IS_BROKEN = re.compile(
    r"\W*(?:\w+ )?(?:fails|is (?:broken|deprecated|not|wrong)|(?:does|will) not|doesn't|won't)\b"
)
_NO_INSTRUCTION = ("heading", "front_matter", "hr")


class Instruction(NamedTuple):
    """A paragraph, a list's item or a table's row, with the code block that it introduces."""

    document: Document
    line: int  # from 1
    text: str
    maker: str | None = None  # who generates it; empty if that tool does not say

    @property
    def last_line(self) -> int:
        return self.line + self.text.count("\n")


# When an instruction last changed; None if that is not known.
Dated = Callable[[Instruction], float | None]


class Named(NamedTuple):
    """A code span, or a line of a shell block, and what is said round it."""

    text: str
    line: int
    before: str  # its sentence; in a block, the sentence that leads to it and the comment above
    after: str
    in_block: bool

    @property
    def steps(self) -> tuple[Step, ...]:
        if _SHELL_SYNTAX.search(self.text):
            return steps_of(self.text)
        return (step_of(tuple(self.text.split())),)

    @property
    def sentence(self) -> str:
        return f"{self.before} {self.after}"

    @property
    def is_warned_of(self) -> bool:
        return bool(_AGAINST.search(self.before) or _IS_BROKEN.match(self.after))


def _extents(text: str, lines: list[str]) -> list[list[int]]:
    from unreflected_daemon.support.markdown import blocks

    found: list[list[int]] = []
    for kind, start, end, *_ in blocks(text):
        if kind in _NO_INSTRUCTION or lines[start].startswith("<!--"):
            continue
        above = found[-1][1] if found else 0
        introduced = found and start - above <= 1 and lines[above - 1].rstrip("*_ ").endswith(":")
        if not (kind == "fence" and introduced):
            found.append([start, start])
        fenced = False
        for at in range(start, end):
            if _FENCE.match(lines[at]):
                fenced = not fenced
            elif at > start and not fenced and _ITEM.match(lines[at]):
                found.append([at, at])
            if lines[at].strip():
                found[-1][1] = at + 1
    return found


@functools.lru_cache(maxsize=32)
def instructions_of(document: Document) -> tuple[Instruction, ...]:
    lines = document.text.split("\n")
    parts = generated_parts(lines)
    makers = {at: part.maker for part in parts for at in range(part.start, part.end)}
    return tuple(
        Instruction(document, start + 1, text, makers.get(start))
        for start, end in _extents(document.text, lines)
        if (text := "\n".join(lines[start:end])).strip("|-: \n")
    )


def _spans(prose: str, line: int) -> Iterator[Named]:
    counted = 0
    for span in _SPAN.finditer(prose):
        start, end = span.span()
        line, counted = line + prose.count("\n", counted, start), start
        before = _SENTENCE_END.split(prose[max(start - _LONGEST, 0) : start])[-1]
        after = _SENTENCE_END.split(prose[end : end + _LONGEST], 1)[0]
        if span[1].strip() and len(span[1]) <= _LONGEST:
            yield Named(span[1], line, before, after, False)


def named_in(instruction: Instruction) -> list[Named]:
    """What stands in a block of another language is an example, and names nothing."""
    if "`" not in instruction.text and "~~~" not in instruction.text:
        return []
    prose: list[str] = []
    commands: list[Named] = []
    language, lead, comment = None, "", ""
    for number, line in enumerate(instruction.text.split("\n"), instruction.line):
        fence = _FENCE.match(line)
        prose.append("" if fence or language is not None else line)
        if fence:
            language = fence[1].lower() if language is None else None
            lead = _SENTENCE_END.split(" ".join(prose[-4:]).rstrip()[-_LONGEST:])[-1]
        elif language in _SHELLS:
            command, _, remark = f" {line}".partition(" #")
            command = command.strip().removeprefix("$ ")
            if not command:
                comment = remark
            elif len(command) <= _LONGEST:
                commands.append(Named(command, number, f"{lead} {comment}", remark, True))
    return [*_spans("\n".join(prose), instruction.line), *commands]

"""The full report as plain text, for a pager, a pipe or a file."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from unreflected_daemon.report.outline import Block
from unreflected_daemon.report.terminal import BOLD, CYAN, DIM, YELLOW, Terminal


def render(blocks: Iterable[Block], screen: Terminal) -> str:
    return "\n".join(_lines(blocks, screen)).strip("\n") + "\n"


def _lines(blocks: Iterable[Block], screen: Terminal) -> Iterator[str]:
    indent, before = 0, ""
    for kind, text, lead in blocks:
        if kind not in ("item", "aside") and before != "section":
            yield ""
        indent, before = {"section": 0, "action": 3}.get(kind, indent), kind
        label = f"{lead}:" if lead else ""
        if kind == "section":
            yield screen.heading(text)[-1]
        elif kind == "action":
            yield screen.paint(f"{lead} {text}", BOLD)
        elif kind == "item":
            yield from screen.prose(text, indent, lead=lead or "-", lead_style="")
        elif kind == "command":
            yield f"   {screen.paint(label, BOLD)} {screen.paint(text, CYAN)}"
        elif kind == "verbatim":
            yield from screen.prose("", indent, lead=label) if lead else ()
            yield from screen.verbatim(text)[1:-1]
        else:
            style = {"warning": YELLOW, "headline": BOLD, "aside": DIM}.get(kind, "")
            for number, paragraph in enumerate(text.split("\n")):
                yield from [""] * bool(number)
                yield from screen.prose(
                    paragraph, indent, lead="" if number else label, style=style
                )

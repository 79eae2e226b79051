"""The report as Markdown, in which foreign text can make no link, image, tag or heading."""

from __future__ import annotations

import re
from collections.abc import Iterable

from unreflected_daemon.report import wording
from unreflected_daemon.report.outline import Block
from unreflected_daemon.support.quoting import longest_backticks, span
from unreflected_daemon.support.text import inert, inert_block

# Besides CommonMark's own marks: mathematics, mentions and bare addresses, which forges act on.
_MARKUP = re.compile(r"[\\`*_\[\]<>#|&~$@]|:(?=//)|(?<=www)\.|^[-+=]", re.IGNORECASE)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")


def render(subject: str, blocks: Iterable[Block]) -> str:
    text, before = f"# Session history of {_line(subject)}", ""
    for block in blocks:
        text += ("\n" if before == block.kind == "item" else "\n\n") + _block(block)
        before = block.kind
    return text + "\n"


def _block(block: Block) -> str:
    kind, text, lead = block
    label = f"**{lead}**: " if lead else ""
    if kind == "verbatim":
        return f"{label.rstrip()}\n\n{_fenced(text)}".lstrip("\n")
    if kind == "command":
        return label + _line(span(text))
    if kind == "prose":
        return (label + "\n\n".join(map(_line, wording.paragraphs(text)))).rstrip()
    return {
        "warning": f"> {label}{{}}",
        "headline": "**{}.**",
        "section": "## {}",
        "action": f"### {lead} {{}}",
        "aside": "{}",
        "item": f"- **{lead}** {{}}" if lead else "- {}",
    }[kind].format(_line(text))


def _line(text: str) -> str:
    pieces = (
        span(piece) if is_code else _MARKUP.sub(r"\\\g<0>", piece)
        for piece, is_code in wording.spans(inert(text.replace("\n", " ").strip()))
    )
    return _LIST_NUMBER.sub(r"\1\\\2", "".join(pieces))


def _fenced(text: str) -> str:
    """From the first column, so that the source can be copied as well as the rendered page."""
    fence = "`" * max(3, longest_backticks(text) + 1)
    return "\n".join((fence, inert_block(text).strip("\n"), fence))

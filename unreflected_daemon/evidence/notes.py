"""Picks the notes out of one log: by their heading, by a label, or by the words of a sentence."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode

from unreflected_daemon.evidence.cues import NoteKind, sentence_kind, title_kind, without_lead_in
from unreflected_daemon.evidence.observation import Observation, Observed
from unreflected_daemon.support.markdown import line_texts, parse
from unreflected_daemon.support.words import signed_terms

_LABEL = re.compile(r"[^\w`]{0,6}([^\W_][^:：`*_]{0,40})[*_]{0,2}(?::[*_]{0,2}(?:\s+|$)|：)(.*)")
_BOLD_LINE = re.compile(r"\W{0,3}(?:\*\*|__)([^*]{1,60})(?:\*\*|__)")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_BOX = re.compile(r"\[([ xX])\]\s+")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+(?=[A-Z`])|(?<=。)")
_NOTHING = re.compile(r"\W*(?:none|nothing|n/a|no (?:new|open|major))\b.{0,30}|\[.*\]", re.I)
_THIS_MACHINE = re.compile(
    r"(?<![\w.])(?:~|/home|/Users)/"
    r"|\b(?:my|this) (?:own |local )?(?:machine|laptop|mac|macbook|computer|desktop)\b",
    re.IGNORECASE,
)
_CODE_LINES = 4
_SHELLS = ("", "sh", "bash", "zsh", "shell")
_LISTS = ("bullet_list", "ordered_list")
_SHORTEST, _LONGEST_QUOTE = 10, 400  # characters


class Log(NamedTuple):
    name: str
    path: str
    at: float
    text: str


class _Found(NamedTuple):
    kind: NoteKind
    text: str
    line: int  # from 0


def observe_log(log: Log, project: str) -> Observed:
    lines = line_texts(log.text)
    tidy = unicodedata.normalize("NFC", _COLOUR.sub("", log.text).replace("\xa0", " "))
    notes = (
        Observation(
            sort="note",
            session=log.name,
            position=line,
            at=log.at,
            source=log.path,
            line=line + 1,
            quote=lines[line][:_LONGEST_QUOTE].strip(),
            text=without_lead_in(text).replace(f"{project}/", ""),
            terms=terms | {"?"} if kind == "problem" else terms,
            means="open problem" if kind == "problem" else kind,
            personal=_THIS_MACHINE.search(text) is not None,
        )
        for kind, text, line in _document(parse(tidy).children)
        if len(text) >= _SHORTEST and not _NOTHING.fullmatch(text)
        if not text.endswith(":") and (terms := signed_terms(text))  # its code was left out
    )
    return Observed(id=log.name, at=log.at, project=project, observations=tuple(notes))


def _start(node: SyntaxTreeNode) -> int:
    return node.map[0] if node.map else 0


def _flat(node: SyntaxTreeNode) -> str:
    """All the words of a block, on one line. Of code blocks, only a few short lines are kept."""
    if node.type == "inline":
        return " ".join(node.content.split())
    if node.type in ("fence", "code_block"):
        lines = [
            line.strip() for line in node.content.replace("\\\n", "").split("\n") if line.strip()
        ]
        fits = len(lines) == 1 or (len(lines) <= _CODE_LINES and node.info in _SHELLS)
        return (
            ", then ".join(f"`{line}`" for line in lines)
            if fits and "`" not in node.content
            else ""
        )
    joint = "; " if node.type in _LISTS else " – " if node.type == "tr" else " "
    return _joined(node.children, joint)


def _joined(nodes: Sequence[SyntaxTreeNode], joint: str = " ") -> str:
    return joint.join(filter(None, map(_flat, nodes))).replace(".; ", ". ")


def _document(nodes: list[SyntaxTreeNode]) -> Iterator[_Found]:
    starts = [n for n, node in enumerate(nodes) if node.type == "heading"]
    yield from _body(nodes[: starts[0] if starts else None], None)
    above: list[tuple[str, NoteKind | None]] = []  # the enclosing headings: `h2`, and its kind
    for start, end in zip(starts, [*starts[1:], len(nodes)], strict=False):
        heading, body = nodes[start], nodes[start + 1 : end]
        above = [outer for outer in above if outer[0] < heading.tag]
        title = _flat(heading)
        named, rest = _label(title)
        # A log's title says what the session was about, not what the sections below it hold.
        is_title = start == starts[0] and heading.tag == "h1" and len(title.split()) > 2
        own = None if is_title else named or title_kind(title)
        kind = own or (above[-1][1] if above else None)
        above.append((heading.tag, kind))
        if kind and (named and rest if own else not _is_plain_list(body)):
            # The heading names one note, and its body explains it.
            name = re.sub(r"^\d+[.)] ", "", rest).rstrip(".:")
            if body or end == len(nodes) or nodes[end].tag <= heading.tag:
                yield _Found(kind, ": ".join(filter(None, (name, _joined(body)))), _start(heading))
        else:
            yield from _body(body, kind)


def _is_plain_list(body: list[SyntaxTreeNode]) -> bool:
    """Whether these are separate notes, rather than prose or fields such as `Cause:` and `Fix:`."""
    items = [item for node in body if node.type in _LISTS for item in node.children]
    return bool(items) and not all(_LABEL.match(_flat(item)) for item in items)


def _label(text: str) -> tuple[NoteKind | None, str]:
    """The kind that a leading label names, and the text without that label."""
    match = _LABEL.fullmatch(text)
    kind = title_kind(match[1]) if match and len(match[1].split()) <= 4 else None
    return (kind, match[2]) if match and kind else (None, text)


def _as_heading(text: str) -> str | None:
    """The words of a line such as `**Gotchas**` or `Gotchas:`, which works as a heading."""
    if match := _BOLD_LINE.fullmatch(text):
        return match[1]
    match = _LABEL.fullmatch(text)
    return match[1] if match and not match[2] and len(match[1].split()) <= 4 else None


def _body(nodes: Sequence[SyntaxTreeNode], section: NoteKind | None) -> Iterator[_Found]:
    kind = section
    for node, following in zip(nodes, [*nodes[1:], None], strict=False):
        if node.type == "paragraph":
            code = _flat(following) if following and following.type == "fence" else ""
            if (title := _as_heading(_flat(node))) and (title_kind(title) or not code):
                kind = title_kind(title) or section
                continue
            yield from _paragraph(node, kind, code)
        elif node.type in _LISTS:
            for item in node.children:
                yield from _item(item, kind)
            kind = section
        elif node.type == "blockquote":
            yield from _body(node.children, kind)
        elif node.type == "table" and kind:
            rows = (row for part in node.children[1:] for row in part.children)
            yield from (_Found(kind, _flat(row), _start(row)) for row in rows)


def _item(item: SyntaxTreeNode, kind: NoteKind | None) -> Iterator[_Found]:
    text = _flat(item)
    if not text:
        return
    if box := _BOX.match(text):
        if box[1] == " ":
            yield _Found("problem", text[box.end() :], _start(item))
        return
    named, rest = _label(text)
    own = named or kind
    if own is None or title_kind(_as_heading(_flat(item.children[0])) or ""):
        yield from _body(item.children, kind)
    elif not text.startswith("~~"):
        yield _Found(own, rest, _start(item))


def _paragraph(node: SyntaxTreeNode, kind: NoteKind | None, code: str) -> Iterator[_Found]:
    """A label at the start of a line begins a new note, even without a blank line above it."""
    lines = [" ".join(line.split()) for line in node.children[0].content.split("\n")]
    lines[-1] = f"{lines[-1]} {code}".rstrip() if lines[-1].endswith(":") else lines[-1]
    starts = [n for n, line in enumerate(lines) if n == 0 or _label(line)[0]]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        text, first = " ".join(lines[start:end]), _start(node) + start
        named, rest = _label(text)
        if own := named or kind:
            yield _Found(own, rest, first)
            continue
        marked, position = "\n".join(lines[start:end]), 0
        for sentence in _SENTENCE_END.split(text):
            previous, position = position, text.index(sentence, position)
            first += marked.count("\n", previous, position)
            named, rest = _label(sentence)
            if own := named or sentence_kind(sentence):
                yield _Found(own, rest, first)

"""The blocks of one lesson as one line of its author's whole sentences."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from unreflected_daemon.evidence import cues
from unreflected_daemon.evidence.outline import Block, split_label
from unreflected_daemon.support.words import stems

ROOM = 570  # characters: what the gate allows a note, less some for making it inert
ORIGIN = " (learned from: "  # opens the heading that follows a lesson, and does not govern it
_SENTENCE_END = re.compile(
    r"`[^`]*`|\([^()]*\)|\"[^\"]*\"(?<![.!?]\")"  # nothing ends inside these
    r"|(?P<end>(?<!e\.g)(?<!i\.e)(?<!\bvs)(?<!\b\d)[.!?]\"?\s+(?=[A-Z`\"])|。)"
)
# What is left of a sentence that only introduced a block of code.
_TORN = re.compile(
    r"\b(?:th(?:is|ese)|following|below|like|such as)\b[^,.]*:$"
    r"|\b(?:with|to|is|are|was|be|use|run|add|as|by|in|via|of|for|from|do|not|set|e\.g\.):$"
    r"|\b(?:must|should) \w+:$",
    re.IGNORECASE,
)
_STANDS_ALONE = 100  # characters; a shorter rule may need the story that led to it
_WHOLE_SENTENCE = 5  # words; with fewer, what stands before a colon is only an introduction


class Piece(NamedTuple):
    """Sentences that are kept or left out together."""

    role: cues.Role | None
    text: str


def sentences(text: str) -> list[str]:
    """Each with those after it that lean on it."""
    ends = [found.end() for found in _SENTENCE_END.finditer(text) if found["end"]]
    found: list[str] = []
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        if found and cues.leans_back(text[start:end]):
            found[-1] += text[start:end]
        else:
            found.append(text[start:end])
    return [each.strip() for each in found if each.strip()]


def joined(texts: Sequence[str]) -> str:
    closed = (text if text.rstrip('")')[-1:] in ".!?:;。：" else f"{text}." for text in texts[:-1])
    return " ".join((*closed, *texts[-1:]))


def headed(title: str, text: str) -> str:
    if not title or not text:
        return title or text
    if title.endswith((".", "!", "?", ":", "：")):
        return f"{title} {text}"
    return f"{title} – {text}" if split_label(text)[0] else f"{title}: {text}"


def noted_under(origin: str, text: str) -> str:
    """With the heading after it, if there is room and it does not name that subject itself."""
    noted, subject = f"{text}{ORIGIN}{origin})", stems(origin)
    lacks = subject and len(subject & stems(text)) < min(2, len(subject))
    return noted if lacks and len(noted) <= ROOM else text


def listed(items: Sequence[Block]) -> str:
    """A list in one sentence, so that its lead-in plainly governs the last item too."""
    texts = [joined([piece.text for piece in pieces([item])]) for item in items]
    texts = [text for text in texts if text]
    if len(texts) > 1 and any(item.form == "step" or ". " in item.text for item in items):
        texts = [f"({number}) {text}" for number, text in enumerate(texts, 1)]
    return "; ".join([*(text.rstrip(".;,") for text in texts[:-1]), *texts[-1:]])


def pieces(blocks: Sequence[Block], role: cues.Role | None = None) -> list[Piece]:
    """An unlabelled block carries on the part of the write-up that was begun before it."""
    found: list[Piece] = []
    for block in blocks:
        if (own := cues.role_of(block.label)) == "aside" or block.text.startswith("~~"):
            continue
        role = own or role
        new = list(_pieces_of(block, role))
        has_room = found and len(found[-1].text) < ROOM
        if has_room and new and not own and cues.leans_back(new[0].text):
            found[-1] = found[-1]._replace(text=joined([found[-1].text, new.pop(0).text]))
        found += new
    return found


def _pieces_of(block: Block, role: cues.Role | None) -> Iterator[Piece]:
    if block.form == "section" or (block.is_label and cues.role_of(block.label)):
        if below := pieces(block.children, role):
            # A part that held only code lends its name to no other.
            name = "" if cues.role_of(block.label) and below[0].role != role else block.text
            yield below[0]._replace(text=headed(name, below[0].text))
            yield from below[1:]
        return
    own, below = sentences(block.text)[block.resumes :], []
    if own and block.children and (own[-1].endswith((":", "：")) or own[-1][-1] not in ".!?。"):
        own[-1] = headed(own[-1], listed(block.children))
    else:
        below = pieces(block.children, role)
    for text in own:
        role = cues.role_of(split_label(text)[0]) or role
        if not text.endswith((":", "：")):
            yield Piece(role, text)
        elif cues.directs(text) and len(text.split()) >= _WHOLE_SENTENCE and not _TORN.search(text):
            yield Piece(role, f"{text[:-1]}.")
    yield from below


def _run_from(found: Sequence[Piece], start: int) -> range:
    """That piece, and the rest of its part."""
    other = (at for at in range(start, len(found)) if found[at].role != found[start].role)
    return range(start, next(other, len(found)))


def _first(found: Sequence[Piece], *roles: cues.Role | None) -> int | None:
    return next((at for role in roles for at, each in enumerate(found) if each.role == role), None)


def essence(found: Sequence[Piece], room: int) -> str:
    """The rule, with as much of its reason as fits. Empty if that would tell only a half."""
    if (gist := _first(found, "gist")) is not None:  # it stands for the incident, and for a chore
        is_chore = any(cues.is_one_task(piece.text, cues.CHORE) for piece in found)
        is_enough = is_chore and cues.directs(found[gist].text)
        found = [p for p in found if (p.role == "gist" if is_enough else p.role != "story")]
    whole = joined([piece.text for piece in found])
    if not found or (len(whole) <= room and _first(found, "rule") is None):
        return whole
    if (start := _first(found, "rule", "fix", "gist")) is None:
        start = next((at for at, piece in enumerate(found) if cues.directs(piece.text)), 0)
    is_rule = found[start].role == "rule"  # it was written to stand alone
    rule = _run_from(found, start)
    before = _first(found[:start], "gist", "cause", None, "story")
    reason = range(0) if before is None else _run_from(found[:start], before)
    # A cause without its fix would read as if it still held.
    is_over = ("story", "cause") if _first(found, "fix") is not None else ("story",)
    if is_rule and before is not None and found[before].role in is_over:
        said = split_label(joined([found[at].text for at in rule]))[1]
        reason = reason if len(said) < _STANDS_ALONE or cues.leans_back(said) else range(0)
    wanted = (rule[1:], reason[:1]) if is_rule else (reason[:1], rule[1:], reason[1:])
    kept, room = [start], room - len(found[start].text)
    for part in wanted:
        for at in part:
            if len(found[at].text) + 2 > room or (at - 1 not in kept and at != before):
                break
            kept.append(at)
            room -= len(found[at].text) + 2
    telling = [at for at in rule if cues.directs(found[at].text)]
    needed = (*reason[:1], *(telling or (rule if found[start].role == "fix" else ())))
    is_whole = room >= 0 and (is_rule or set(kept).issuperset(needed))
    return joined([found[at].text for at in sorted(kept)]) if is_whole else ""

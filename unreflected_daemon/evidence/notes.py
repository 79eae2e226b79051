"""Picks the notes out of one log. A note is a lesson as its author wrote it, with its lead-in."""

from __future__ import annotations

import contextlib
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from unreflected_daemon.evidence import cues, passages, wording
from unreflected_daemon.evidence.cues import NoteKind, role_of, says_nothing, title_kind
from unreflected_daemon.evidence.observation import Observation, Observed
from unreflected_daemon.evidence.outline import Block, outline, split_label
from unreflected_daemon.support.markdown import line_texts
from unreflected_daemon.support.words import content_words, stems

OPEN_PROBLEM = "open problem"
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_BOX = re.compile(r"\[([ xX])\]\s+")
_LINK = re.compile(r"(`[^`]*`)|!?\[([^\[\]]*)\]\([^()\s]*\)")
_POINTER = re.compile(r"\[[^\[\]]*\]\([^()\s]*\)|\b\w+://\S+|(?<!\S)\S+\.md\b|\b[Ss]ee\b")
_NOTHING = re.compile(
    r"\W*(?:none|nothing|n/a|no (?:new|open|major|lessons))\b.{0,30}|\[[^\]]*\]|<[^>]*>|_?\(.*\)_?"
    r"|.*YYYY-MM-DD\]? [-–—].*",
    re.IGNORECASE,
)
# What a heading says of its place in the file: an id, a number, a date or a time.
_NUMBERING = re.compile(
    r"\[[A-Z]+-[\w-]+\](?: \S+$)?|[\[(]?\d{4}-\d\d(?:-\d\d)?[\])]?"
    r"|\b\d\d?:\d\d\b(?: ?[A-Z]{2,4}\b)?|^(?:[A-Z]{1,4}-?)?\d+[a-z]?(?:[.):]| [-–—])(?!\d)"
)
_ORNAMENT = re.compile(r"^[^\w`\"'(\[.❌🚫⛔✗]+|[^\w`\"')\].?!❌🚫⛔✗]+$")  # a cross says no
_FRONT_DATE = re.compile(r"---\s*\n(?:(?!---).*\n){0,30}?date:\W*([\d-]{10})")
_SHORTEST, _LONGEST_QUOTE = 10, 400  # characters
_TITLE_LABEL, _LABEL = 2, 4  # words; with more, a cue is only a part of what is said
_LIST = 3  # items; after a paragraph, so many are notes of their own and do not just explain it
_HEAP = 8  # items; a longer list has usually outgrown its heading
_TOPIC = 3  # words; a longer heading makes a claim, which the items below it explain


class Log(NamedTuple):
    name: str
    path: str
    at: float
    text: str


class _Note(NamedTuple):
    kind: NoteKind
    lead: str  # the headings and lead-ins that it shares with its neighbours
    text: str
    line: int  # from 0
    last_line: int  # from 1
    stressed: bool = False  # its author gave it a title, or called it the rule
    origin: str = ""  # the heading that says on what occasion it was learned
    day: str = ""


def is_about_logs(name: str) -> bool:
    """Whether the file tells how to write logs, and is none itself."""
    return re.search(r"(?:^|[/_.-])(?:readme|template)\.md$", name, re.IGNORECASE) is not None


def observe_log(log: Log, project: str) -> Observed:
    """A note's `position` is its last line. The log's words are its occasions."""
    tidy = unicodedata.normalize("NFC", _COLOUR.sub("", log.text).replace("\xa0", " "))
    name = os.path.splitext(os.path.basename(log.name))[0].replace("_", " ")
    kind = title_kind(name) if says_nothing(name) else None  # as in `lessons.md`
    notes = () if is_about_logs(log.name) else _notes(outline(tidy), kind, "")
    lines, observations, front = line_texts(log.text), [], _FRONT_DATE.match(tidy)
    for note in notes:
        text = passages.noted_under(note.origin, passages.headed(note.lead, note.text))
        text = _LINK.sub(lambda found: found[1] or found[2], text).replace(f"{project}/", "")
        terms = wording.note_terms(note.text, is_open=note.kind == "problem")
        observations.append(
            Observation(
                sort="note",
                session=log.name,
                position=note.last_line,
                at=_written_at(note.day or (front[1] if front else ""), log.at),
                source=log.path,
                line=note.line + 1,
                quote=lines[note.line][:_LONGEST_QUOTE].strip(),
                text=text,
                terms=wording.opposite(terms) if cues.REFUSES.search(note.lead) else terms,
                means=OPEN_PROBLEM if note.kind == "problem" else note.kind,
                personal=cues.THIS_MACHINE.search(text) is not None,
                marked=note.stressed,
            )
        )
    return Observed(
        id=log.name,
        at=log.at,
        project=project,
        observations=tuple(observations),
        occasions=stems(tidy),
    )


def _written_at(day: str, log_at: float) -> float:
    """A note's own day, if that was over by the time of its log."""
    with contextlib.suppress(ValueError):
        if (at := datetime.fromisoformat(day).timestamp()) + 86400 <= log_at:
            return at
    return log_at


def _title(block: Block) -> str:
    """What a heading or a lead-in adds to the notes below it."""
    text = block.text
    if block.form == "section":
        text = _ORNAMENT.sub("", _NUMBERING.sub("", text))
    text = _without_empty_label(text)
    return "" if says_nothing(text) else text


def _without_empty_label(text: str) -> str:
    label, rest = split_label(text)
    is_empty = re.search(r"[^\W\d]", label) and says_nothing(label) and role_of(label) != "story"
    return rest if is_empty else text


def _own_kind(block: Block, outer: NoteKind | None = None) -> NoteKind | None:
    """A log's title names its subject, and so may a heading among notes: `Pending jobs stall`."""
    kind = title_kind(block.label) or ("lesson" if role_of(block.label) == "rule" else None)
    if not kind or says_nothing(block.label):
        return kind
    words = len(block.label.split())
    if block.level == 1 or (outer and kind == "problem"):
        return kind if words <= _TITLE_LABEL else None
    return kind if words <= _LABEL or (block.level and not outer) else None


def _is_left_out(block: Block) -> bool:
    states = [each.text for each in block.children if each.label.lower() == "status"]
    if any(
        map(cues.DONE.match, states)
    ):  # a repair that was made, and from which no rule was drawn
        roles = {role_of(each.label) for each in block.children}
        if "fix" in roles and "rule" not in roles:
            return True
    titles = [block.text] if block.form == "section" or block.text.startswith("~~") else []
    is_aside = role_of(block.label) == "aside" or block.form == "code"
    return is_aside or any(map(cues.WITHDRAWN.match, (*titles, *states)))


def _notes(block: Block, kind: NoteKind | None, lead: str) -> Iterator[_Note]:
    if _is_left_out(block):
        return
    if box := _BOX.match(block.text):
        if box[1] == " ":
            yield _Note("problem", "", block.text[box.end() :], block.line, block.end)
        return
    own = _own_kind(block, kind)
    kind = own if own and (kind != "problem" or block.form == "section") else kind
    if _is_write_up(block, kind) or (kind and _is_one_note(block, own)):
        yield from _whole(block, kind or "gotcha", lead)
        return
    if kind is None and block.form != "section":
        yield from _sentence_notes(block, lead)
    if block.children:
        # Above the first sign of a lesson, only the nearest heading or lead-in names a subject.
        title, origin, day = _title(block), "", block.day
        if _names_an_occasion(block, kind, own):
            title, origin = "", "" if block.level == 1 and day and day in block.text else title
        inherits = (kind and not own) or (kind and block.form != "section") or role_of(block.label)
        for note in _notes_below(block, kind, passages.headed(lead if inherits else "", title)):
            yield note._replace(origin=note.origin or origin, day=note.day or day)


def _names_an_occasion(block: Block, kind: NoteKind | None, own: NoteKind | None) -> bool:
    """A log's title, a dated heading, or one above a heap. It is no limit on what stands below."""
    if not block.level or (cues.WARNS if kind or block.level > 1 else cues.REFUSES).search(
        block.text
    ):
        return False
    heap = sum(not each.level for each in block.children) > _HEAP
    return own in (None, "lesson") and (block.level == 1 or heap or bool(block.day))


def _notes_below(block: Block, kind: NoteKind | None, lead: str) -> Iterator[_Note]:
    children = block.children
    if kind and block.form == "section" and block.level <= 1:
        # Prose at the top of a file of lessons says what the file is for.
        proper = (n for n, each in enumerate(children) if each.form != "paragraph" or each.bold)
        start = next(proper, 0)
        children = [b for n, b in enumerate(children) if n >= start or _own_kind(b)]
    for run in _runs(children):
        own = _own_kind(run[0], kind) or kind
        if len(run) > 1 and (own or _cures(run)):
            yield from _note(own or "gotcha", lead, "", run)
        else:
            for child in run:
                yield from _notes(child, kind, lead)


def _runs(blocks: Sequence[Block]) -> list[list[Block]]:
    """Neighbours that make one note, as a problem and its `Fix:` do."""
    runs: list[list[Block]] = []
    roles: set[cues.Role | None] = set()
    for block in blocks:
        if not runs or not _goes_on(runs[-1][0], roles, block):
            runs.append([])
            roles = set()
        elif _cures_another(block, runs):
            continue
        runs[-1].append(block)
        roles.add(role_of(block.label))
    return runs


def _cures_another(block: Block, runs: list[list[Block]]) -> bool:
    """Whether a `Fix:` in a list shares more words with an earlier item than with its neighbour."""
    if block.form != "item" or role_of(block.label) != "fix" or role_of(runs[-1][0].label):
        return False
    shared = [len(stems(block.text) & stems(run[0].text)) for run in runs[-_HEAP:]]
    return max(shared) > shared[-1] + 1


def _goes_on(first: Block, roles: set[cues.Role | None], block: Block) -> bool:
    if first.level or block.level or _BOX.match(first.text):
        return False
    if not (role := role_of(block.label)):
        return block.form == "code" or cues.leans_back(block.text)
    if role in ("rule", "story", "gist") and not role_of(first.label):  # these can open a note
        return False
    return role not in roles and not (role in ("story", "gist") and "fix" in roles)


def _cures(blocks: Sequence[Block]) -> bool:
    """Whether something went wrong, and then a part says what to do. `fix:` opens a commit."""
    roles = [role_of(each.label) if not each.label.islower() else None for each in blocks]
    told = not {"cause", "story"}.isdisjoint(roles)
    return ("fix" in roles[1:] and roles[0] != "fix") or ("rule" in roles and told)


def _is_write_up(block: Block, kind: NoteKind | None) -> bool:
    """One lesson in labelled parts. Where a label comes twice, there are several."""
    labels = [each.label for each in block.children if role_of(each.label) in ("rule", "fix")]
    if not labels or len(set(labels)) < len(labels) or kind == "problem":
        return False
    if block.form != "section":
        return bool(_title(block))
    is_collection = kind and not _title(block) and block.children[0].form in ("item", "step")
    return not is_collection and _cures(block.children)


def _is_one_note(block: Block, own: NoteKind | None) -> bool:
    """Whether a block that is known to hold lessons is one, rather than a number of them."""
    children, title = block.children, _title(block)
    if not children:
        return block.form != "section" or len(title.split()) > _TOPIC
    parts = [each for each in children if role_of(each.label)]
    if block.level == 1 or any(b.level and not (b.is_label and role_of(b.label)) for b in children):
        return False
    if parts and block.level and len({each.label for each in parts}) == len(parts):
        return bool(title or parts[0].level) or parts[0] is children[0]
    if not title or (own and block.is_label):
        return False
    if not block.level:
        return True  # a lead-in and its list
    if all(each.bold for each in children) and len(children) > 1:
        return False
    fits = len(passages.headed(title, passages.listed(children))) <= passages.ROOM
    if children[0].form in ("paragraph", "code"):
        return fits or sum(each.form == "item" for each in children) < _LIST
    return fits and (len(title.split()) > _TOPIC or children[0].form == "step")


def _whole(block: Block, kind: NoteKind, lead: str) -> Iterator[_Note]:
    if block.form != "section":
        yield from _note(kind, lead, "", [block])
        return
    # A write-up may end with lessons or open problems of their own.
    beside, body = list[Block](), list[Block]()
    for each in block.children:
        is_apart = _own_kind(each, kind) not in (None, "gotcha") and not role_of(each.label)
        (beside if is_apart else body).append(each)
    if all(each.form in ("item", "step") and not role_of(each.label) for each in body):
        body = [Block("paragraph", block.line, passages.listed(body), end=block.last_line)]
    for note in _note(kind, lead, _title(block), body):
        yield note._replace(line=block.line if block.text else note.line, day=block.day)
    for each in beside:
        yield from _notes(each, None, "")


def _note(kind: NoteKind, lead: str, title: str, blocks: Sequence[Block]) -> Iterator[_Note]:
    found = passages.pieces(blocks)
    body = passages.essence(found, passages.ROOM - len(lead) - len(title))
    if not body and (found or not title):
        return
    body = cues.without_lead_in(_without_empty_label(body))
    text = passages.headed(title, body)
    if len(text) < _SHORTEST or _NOTHING.fullmatch(body or title):
        return
    said, pointers = _POINTER.subn("", body or title)
    if len(content_words(said)) > 2 * bool(pointers):
        stressed = bool(title) or blocks[0].bold or any(each.role == "rule" for each in found)
        yield _Note(kind, lead, text, blocks[0].line, blocks[-1].last_line, stressed)


def _sentence_notes(block: Block, lead: str) -> Iterator[_Note]:
    """In prose that nothing marks as a lesson, the sentences that announce one."""
    for sentence in passages.sentences(block.text):
        alone = Block("paragraph", block.line_of(sentence), sentence, end=block.end)
        kind = _own_kind(alone) or cues.sentence_kind(sentence)
        if kind and not sentence.endswith(":"):
            notes = _note(kind, lead, "", [alone])
            yield from (note for note in notes if not cues.leans_back(note.text))

"""Picks the notes out of an outline. A note is a lesson as it was written, with its lead-in."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from unreflected_daemon.evidence import cues, passages
from unreflected_daemon.evidence.cues import NoteKind, role_of, says_nothing, title_kind
from unreflected_daemon.evidence.outline import Block, without_empty_label
from unreflected_daemon.support.words import content_words, stems

_BOX = re.compile(r"\[([ xX])\]\s+")
_TIMED = re.compile(r"\W?\d\d?:\d\d\b")
_POINTER = re.compile(r"\[[^\[\]]*\]\([^()\s]*\)|\b\w+://\S+|(?<!\S)\S+\.md\b|\b[Ss]ee\b")
_NOTHING = re.compile(
    r"\W*(?:none|nothing|n/a|no (?:new|open|major|lessons))\b.{0,30}|none[.:].*|\*[^*]+\*"
    r"|\[[^\]]*\]|<[^>]*>|_?\(.*\)_?"
    r"|.*YYYY-MM-DD\]? [-–—].*",
    re.IGNORECASE,
)
_TITLE_LABEL, _LABEL = 2, 4  # words; with more, a cue is only a part of what is said
_LIST = 3  # items; after a paragraph, so many are notes of their own and do not just explain it
_HEAP = 8  # items; a longer list has usually outgrown its heading
_TOPIC = 3  # words; a longer heading makes a claim, which the items below it explain
_SHORTEST = 10  # characters; less states no lesson


class Note(NamedTuple):
    kind: NoteKind
    lead: str  # the headings and lead-ins that it shares with its neighbours
    text: str
    line: int  # from 0
    last_line: int  # from 1
    stressed: bool = False  # its author gave it a title, or called it the rule
    origin: str = ""  # the heading that says on what occasion it was learned
    day: str = ""
    priority: str = ""  # as its author stated it


def _own_kind(block: Block, outer: NoteKind | None = None) -> NoteKind | None:
    """A log's title names its subject, and so may a heading among notes: `Pending jobs stall`."""
    kind = title_kind(block.label) or ("lesson" if role_of(block.label) == "rule" else None)
    if not (outer or block.children) and cues.REMARK.fullmatch(block.label):
        return None
    if not kind or says_nothing(block.label):
        return kind
    words = len(block.label.split())
    if block.level == 1 or (outer and kind == "problem"):
        return kind if words <= _TITLE_LABEL else None
    return kind if words <= _LABEL or (block.level and not outer) else None


def _is_left_out(block: Block) -> bool:
    state, roles = block.stated("status"), {role_of(each.label) for each in block.children}
    is_repaired = cues.DONE.match(state) and "fix" in roles and "rule" not in roles
    title = block.text if block.level or block.text.startswith("~~") else ""
    is_aside = role_of(block.label) == "aside" or block.form == "code"
    return is_aside or any((is_repaired, *map(cues.WITHDRAWN.match, (title, state))))


def notes_in(block: Block, kind: NoteKind | None, lead: str) -> Iterator[Note]:
    if _is_left_out(block):
        return
    if box := _BOX.match(block.text):
        if box[1] == " ":
            yield Note("problem", "", block.text[box.end() :], block.line, block.end)
        return
    if block.level and _TIMED.match(block.text):
        lead = ""  # an entry that was appended belongs to no heading that happens to precede it
    own = _own_kind(block, kind)
    kind = own if own and (kind != "problem" or block.form == "section") else kind
    if _is_write_up(block, kind) or (kind and _is_one_note(block, own)):
        yield from _whole(block, kind or "gotcha", lead)
        return
    if kind is None and block.form != "section":
        yield from _sentence_notes(block, lead)
    if block.children:
        # Above the first sign of a lesson, only the nearest heading or lead-in names a subject.
        title, origin, day = block.title, "", block.day
        if _names_an_occasion(block, kind, own):
            title, origin = "", "" if block.level == 1 and day and day in block.text else title
        inherits = (kind and not own) or (kind and block.form != "section") or role_of(block.label)
        notes = list(_notes_below(block, kind, passages.headed(lead if inherits else "", title)))
        if kind and title and not own and any(cues.directs(each.text) for each in notes):
            # The other lines of a section with a rule only explain that.
            notes = [n for n in notes if n.stressed or n.kind != kind or cues.directs(n.text)]
        yield from (n._replace(origin=n.origin or origin, day=n.day or day) for n in notes)


def _names_an_occasion(block: Block, kind: NoteKind | None, own: NoteKind | None) -> bool:
    """A log's title, a dated heading, or one above a heap. It is no limit on what stands below."""
    turns = cues.WARNS if kind or block.level > 1 else cues.REFUSES
    if not block.level or turns.search(block.text):
        return False
    heap = sum(not each.level for each in block.children) > _HEAP
    return own in (None, "lesson", "insight") and (block.level == 1 or heap or bool(block.day))


def _notes_below(block: Block, kind: NoteKind | None, lead: str) -> Iterator[Note]:
    children = block.children
    if kind and block.form == "section" and (block.level <= 1 or not block.line):
        # Prose at the top of a file of lessons says what the file is for.
        proper = (n for n, each in enumerate(children) if each.form != "paragraph" or each.bold)
        start = next(proper, 0)
        children = [b for n, b in enumerate(children) if n >= start or _own_kind(b)]
    for run in _runs(children):
        own = _own_kind(run[0], kind) or kind
        if len(run) > 1 and (own or _cures(run)):
            yield from _note(own or "gotcha", lead, "", run)
        else:
            yield from (note for child in run for note in notes_in(child, kind, lead))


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
        return bool(block.form == "code" or cues.leans_back(block.text))
    if role in ("rule", "story", "gist") and not role_of(first.label):  # these can open a note
        return False
    return role not in roles and not (role in ("story", "gist") and "fix" in roles)


def _cures(blocks: Sequence[Block]) -> bool:
    """Whether something went wrong, and then a part says what to do. `fix:` opens a commit."""
    roles = [role_of(each.label) if not each.label.islower() else None for each in blocks]
    told = not {"cause", "story", "gist"}.isdisjoint(roles)
    return ("fix" in roles[1:] and roles[0] != "fix") or ("rule" in roles and told)


def _is_write_up(block: Block, kind: NoteKind | None) -> bool:
    """One lesson in labelled parts. Where a label comes twice, there are several."""
    labels = [each.label for each in block.children if role_of(each.label) in ("rule", "fix")]
    if not labels or len(set(labels)) < len(labels) or kind == "problem":
        return False
    if block.form != "section":
        return bool(block.title)
    is_collection = kind and not block.title and block.children[0].form in ("item", "step")
    return not is_collection and _cures(block.children)


def _is_one_note(block: Block, own: NoteKind | None) -> bool:
    """Whether a block that is known to hold lessons is one, rather than a number of them."""
    children, title = block.children, block.title
    if not children:
        is_claim = len(title.split()) > _TOPIC and (cues.directs(title) or not block.torn)
        return block.form != "section" or bool(is_claim)
    parts = [each for each in children if role_of(each.label)]
    if block.level == 1 or any(b.level and not (b.is_label and role_of(b.label)) for b in children):
        return False
    if parts and block.level and len({each.label for each in parts}) == len(parts):
        return bool(title or parts[0].level) or parts[0] is children[0]
    if block.text.lower().rstrip(":") == "lesson":  # one, whose first line may govern the rest
        return _fits(block)
    if not title or (own and block.is_label and not cues.ONE_CASE.search(title)):
        return False
    if not block.level:
        return True  # a lead-in and its list
    if all(each.bold for each in children) and len(children) > 1:
        return False
    if children[0].form in ("paragraph", "code"):
        return _fits(block) or sum(each.form == "item" for each in children) < _LIST
    is_topic = 1 < len(children) <= _HEAP and not block.day
    return _fits(block) and (is_topic or len(title.split()) > _TOPIC or children[0].form == "step")


def _fits(block: Block) -> bool:
    return len(passages.headed(block.title, passages.listed(block.children))) <= passages.ROOM


def _lists_rules(block: Block) -> bool:
    """`Prevention` with a heading for each rule: those are the lessons, the rest their story."""
    headed = [each for each in block.children if each.level and not role_of(each.label)]
    return role_of(block.label) == "rule" and len(headed) > 1


def _names_what_was_fixed(block: Block) -> bool:
    """Such a title holds no longer, and before the rule it would read as if it did."""
    roles = {role_of(each.label) for each in block.children}
    return block.level == 1 and roles >= {"fix", "rule"} and not cues.directs(block.title)


def _whole(block: Block, kind: NoteKind, lead: str) -> Iterator[Note]:
    if block.form != "section":
        yield from _note(kind, lead, "", [block])
        return
    # A write-up may end with lessons or open problems of their own.
    kinds = ((b, _own_kind(b, kind)) for b in block.children if not role_of(b.label))
    beside = [b for b, own in kinds if own not in (None, "gotcha", None if b.level else "decision")]
    if lists := [each for each in block.children if _lists_rules(each)]:
        yield from (note for each in (*lists, *beside) for note in notes_in(each, None, ""))
        return
    body = [each for each in block.children if each not in beside]
    if all(each.form in ("item", "step") and not role_of(each.label) for each in body):
        body = [Block("paragraph", block.line, passages.listed(body), end=block.last_line)]
    title, origin = ("", block.title) if _names_what_was_fixed(block) else (block.title, "")
    for note in _note(kind, lead, title, body, origin):
        line, priority = block.line if block.text else note.line, block.stated("priority").lower()
        if cues.is_left_to_do(block.stated("status"), note.text):
            note = note._replace(kind="problem")
        yield note._replace(line=line, day=block.day, priority=priority)
    yield from (note for each in beside for note in notes_in(each, None, ""))


def _note(
    kind: NoteKind, lead: str, title: str, blocks: Sequence[Block], origin: str = ""
) -> Iterator[Note]:
    found, beside = passages.pieces(blocks), passages.noted_under(origin, lead + title)
    body = passages.essence(found, passages.ROOM - len(beside))
    if not body and (found or not title):
        return
    body = cues.without_lead_in(without_empty_label(body))
    text = passages.headed(title, body)
    if len(text) < _SHORTEST or _NOTHING.fullmatch(body or title):
        return
    said, pointers = _POINTER.subn("", body or title)
    is_inventory = not title and re.fullmatch(r"(?:`[^` ]+`[,.]? ?){2,}", body)
    if not is_inventory and len(content_words(said)) > 2 * bool(pointers):
        stressed = (
            bool(title or origin) or blocks[0].bold or any(each.role == "rule" for each in found)
        )
        kind = "problem" if cues.is_one_task(body) and not cues.directs(title) else kind
        lines = blocks[0].line, blocks[-1].last_line
        yield Note(kind, lead, text, *lines, stressed, origin, blocks[0].dated)


def _sentence_notes(block: Block, lead: str) -> Iterator[Note]:
    """In prose that nothing marks as a lesson, the sentences that announce one."""

    def alone(text: str) -> Block:
        return Block("paragraph", block.line_of(text), text, end=block.end)

    def kind_of(sentence: str) -> NoteKind | None:
        kind = _own_kind(alone(sentence)) or cues.sentence_kind(sentence)
        return None if sentence.endswith(":") else kind

    for kind, run in groupby(passages.sentences(block.text), kind_of):
        if kind:  # together, for the first may hold the condition of the second
            notes = _note(kind, lead, "", [alone(" ".join(run))])
            yield from (note for note in notes if not cues.leans_back(note.text))

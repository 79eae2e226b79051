"""One log's notes as observations: which of them last, and how each is worded and dated."""

from __future__ import annotations

import os
import re
import unicodedata
from typing import NamedTuple

from unreflected_daemon.evidence import cues, passages, picking, wording
from unreflected_daemon.evidence.cues import TIME_OF_DAY, says_nothing, title_kind
from unreflected_daemon.evidence.observation import Observation, Observed
from unreflected_daemon.evidence.outline import Block, outline, written_at
from unreflected_daemon.support.markdown import line_texts
from unreflected_daemon.support.words import stems

OPEN_PROBLEM = "open problem"
FILED = "filed"  # in a log of only such headings as `Lessons`, which is taken at its word
_MEANS = {"problem": OPEN_PROBLEM, "insight": "lesson"}
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_DIARY = re.compile(r"/memory/\d{4}-\d\d-\d\d[^/]*$", re.IGNORECASE)
_LINK = re.compile(r"(`[^`]*`)|!?\[([^\[\]]*)\]\([^()\s]*\)")
_LONGEST_QUOTE = 400  # characters
_FULL_DAY = 3  # headings; a log with more tells of many things


class Log(NamedTuple):
    name: str
    path: str
    at: float
    text: str


def is_about_logs(name: str) -> bool:
    """Whether the file tells how to write logs, and is none itself."""
    return re.search(r"(?:^|[/_.-])(?:readme|template)\.md$", name, re.IGNORECASE) is not None


def observe_log(log: Log, project: str) -> Observed:
    """A note's `position` is its last line, and its `label` its priority or `FILED`."""
    tidy = unicodedata.normalize("NFC", _COLOUR.sub("", log.text).replace("\xa0", " "))
    name = os.path.splitext(os.path.basename(log.name))[0].replace("_", " ")
    kind = title_kind(name) if says_nothing(name) else None  # as in `lessons.md`
    whole = outline("" if is_about_logs(log.name) else tidy)
    is_filed, own_name = _is_filed(whole), os.path.basename(project).lower()
    titles = [each.title for each in whole.children[:1] if kind and title_kind(each.title)]
    is_diary = not is_filed and _is_diary(log.path, whole)
    lines, observations = line_texts(log.text), []
    for note in picking.notes_in(whole, kind, ""):
        if not (is_filed or cues.lasts(note.kind, note.text)):
            continue
        if is_diary and not cues.is_unmistakable(note.kind, note.text):
            continue
        is_idle = note.origin in titles or says_nothing(note.origin.lower().replace(own_name, ""))
        origin = "" if is_idle else note.origin
        text = passages.noted_under(origin, passages.headed(note.lead, note.text))
        text = _LINK.sub(lambda found: found[1] or found[2], text).replace(f"{project}/", "")
        terms = wording.note_terms(note.text, is_open=note.kind == "problem")
        observations.append(
            Observation(
                sort="note",
                session=log.name,
                position=note.last_line,
                at=written_at(note.day, tidy, log.at),
                source=log.path,
                line=note.line + 1,
                quote=lines[note.line][:_LONGEST_QUOTE].strip(),
                text=text,
                terms=wording.opposite(terms) if cues.REFUSES.search(note.lead) else terms,
                means=_MEANS.get(note.kind, note.kind),
                personal=cues.THIS_MACHINE.search(text) is not None,
                label=note.priority or FILED * is_filed,
                marked=note.stressed,
            )
        )
    notes, words = tuple(observations), stems(tidy)
    return Observed(id=log.name, at=log.at, project=project, observations=notes, occasions=words)


def _is_diary(path: str, whole: Block) -> bool:
    """An assistant's `memory/DATE.md` of a full day, where code cannot tell a lesson from news."""
    return _DIARY.search(path) is not None and _headings(whole) > _FULL_DAY


def _headings(block: Block) -> int:
    return (block.level > 1) + sum(map(_headings, block.children))


def _is_filed(block: Block) -> bool:
    is_bare = block.level < 2 or (says_nothing(block.text) and not TIME_OF_DAY.search(block.text))
    return is_bare and all(map(_is_filed, block.children))

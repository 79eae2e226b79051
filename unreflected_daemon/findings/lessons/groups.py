"""Notes that say the same thing, judged by the words and the code that they share."""

from __future__ import annotations

import functools
import hashlib
import itertools
import math
import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from typing import NamedTuple

from unreflected_daemon.findings.lessons.cues import NoteKind, without_lead_in
from unreflected_daemon.findings.lessons.notes import Log, Note
from unreflected_daemon.support.words import stems

Terms = frozenset[str]
# "Forgot the migration again" confirms a rule, and is no way to state it.
_TELLS_A_SLIP = re.compile(
    r"^(?:(?:I|we) )?(?:forgot|got|hit|lost|ran|bit|spent|(?!need|embed|seed|speed)\w+ed)\b"
    r"|\bagain\b",
    re.I,
)
_ALIKE = 0.55  # cosine of two sets of terms
_FEWEST_SHARED = 3
_NEWEST = 50  # notes that are remembered for each term
_COMPARED = 20  # of those, the ones that share most terms with a new note


class Group(NamedTuple):
    notes: list[Note]  # oldest first

    @property
    def id(self) -> str:
        """Named after its first note, so that it stays the same as the group grows."""
        first = self.notes[0]
        key = f"log {first.kind == 'problem'} {first.text.casefold()}"
        return hashlib.sha256(key.encode(errors="replace")).hexdigest()[:6]

    @property
    def kind(self) -> NoteKind:
        return self.notes[-1].kind

    @property
    def text(self) -> str:
        """The newest wording that states a rule: a later note may correct an earlier one."""
        rules = [note for note in self.notes if not _TELLS_A_SLIP.search(note.text)]
        return without_lead_in((rules or self.notes)[-1].text)

    @property
    def is_contested(self) -> bool:
        """Whether one note says always and another never."""
        return all(
            any(re.match(opening, note.text, re.I) for note in self.notes)
            for opening in (r"always\b", r"(?:never|don't|do not)\b")
        )

    @property
    def logs(self) -> list[Log]:
        return list({note.log.name: note.log for note in self.notes}.values())


@functools.lru_cache(maxsize=1 << 15)
def terms(text: str) -> Terms:
    """Stems, and whole code spans, whose words thereby count for more."""
    return stems(text) | frozenset(re.findall(r"`[^`\n]+`", text.casefold()))


def _score(one: Terms, other: Terms) -> float:
    """0 unless the two say the same."""
    shared = len(one & other)
    if not shared or (shared < _FEWEST_SHARED and one != other):
        return 0.0
    cosine = shared / math.sqrt(len(one) * len(other))
    if cosine < _ALIKE:
        return 0.0
    # Sentences of one shape about different code are different notes.
    code = [{term for term in side if term[0] == "`"} for side in (one, other)]
    apart = all(code) and not any(a[1:-1] in b or b[1:-1] in a for a in code[0] for b in code[1])
    return 0.0 if apart else cosine


def alike(one: str, other: str) -> bool:
    return _score(terms(one), terms(other)) > 0


def covers(text: str, note: str, share: float) -> bool:
    """Whether the text holds at least that share of the note's terms."""
    return len(terms(note) & terms(text)) >= max(share * len(terms(note)), 1)


def group_notes(notes: Iterable[Note]) -> list[Group]:
    """Each note joins the group of the earlier note most like it. Open problems stay apart.

    The work for one note is bounded: a common term leads only to the newest notes that hold it,
    so an old note is found by its rarer terms, or by having just the same ones.
    """
    groups: list[Group] = []
    seen: list[tuple[Terms, Group]] = []
    exact: dict[tuple[bool, Terms], Group] = {}
    holding = defaultdict[tuple[bool, str], deque[int]](lambda: deque(maxlen=_NEWEST))
    for note in sorted(notes, key=lambda note: (note.log.at, note.log.name, note.line)):
        own, is_problem = terms(note.text), note.kind == "problem"
        if not own:
            continue
        if (is_problem, own) not in exact:
            holders = [holding[is_problem, term] for term in own]
            shared = Counter(itertools.chain.from_iterable(holders))
            likeliest = sorted(sorted(shared), key=shared.__getitem__, reverse=True)[:_COMPARED]
            score, best = max(((_score(own, seen[n][0]), -n) for n in likeliest), default=(0.0, 0))
            if not score:
                groups.append(Group([]))
            exact[is_problem, own] = seen[-best][1] if score else groups[-1]
            for each in holders:
                each.append(len(seen))
            seen.append((own, exact[is_problem, own]))
        exact[is_problem, own].notes.append(note)
    return groups

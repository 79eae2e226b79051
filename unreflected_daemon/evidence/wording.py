"""Whether two notes say the same, judged by the words and the code that they share.

A note's terms are its stems, with `!` before those that it negates; its code, in backticks; and
`?` if it is an open problem. The fix ledger stores them.
"""

from __future__ import annotations

import functools
import math
import re

from unreflected_daemon.support.words import sentences, signed_terms, stems

Terms = frozenset[str]
OPEN = "?"
_CODE = re.compile(r"`([^`]+)`|(\b[a-z]+(?:_\w+|[A-Z][a-z]\w*|\.[a-z]{2,4}\b))")
_TWICE_NEGATED = re.compile(r"\b(?:without|unless|until)\b", re.IGNORECASE)
FEWEST_SHARED = 3  # terms; two in common may be only a topic
_ALIKE = 0.65  # the cosine of two sets of terms; a rewording keeps about two in three
_QUOTED = 5  # a note of this many terms is repeated by one that holds nine in ten of them


def note_terms(text: str, *, is_open: bool = False) -> Terms:
    """`Never push without tests` asks for tests, so such a sentence negates nothing."""
    terms = {f"`{(quoted or bare).casefold()}`" for quoted, bare in _CODE.findall(text)}
    for sentence in sentences(text):
        terms |= stems(sentence) if _TWICE_NEGATED.search(sentence) else signed_terms(sentence)
    return frozenset(terms | {OPEN} if is_open and terms else terms)


def opposite(terms: Terms) -> Terms:
    return frozenset(
        term if term[0] in "`?" else term[1:] if term[0] == "!" else f"!{term}" for term in terms
    )


def subject(terms: Terms) -> Terms:
    """The stems alone."""
    return frozenset(term for term in _unsigned(terms) if term[0] != "`")


@functools.lru_cache(maxsize=1 << 14)
def _unsigned(terms: Terms) -> Terms:
    return frozenset(term.lstrip("!") for term in terms if term != OPEN)


def _has_own_code(one: Terms, other: Terms) -> bool:
    theirs = [term[1:-1] for term in other if term[0] == "`"]
    ours = (term[1:-1] for term in one if term[0] == "`")
    return any(not any(code in each or each in code for each in theirs) for code in ours)


def overlap(one: Terms, other: Terms) -> float:
    ours, theirs = _unsigned(one), _unsigned(other)
    return len(ours & theirs) / (math.sqrt(len(ours) * len(theirs)) or 1)


def agree(one: Terms, other: Terms) -> bool:
    if len(one & other) < 2 or one == other or (OPEN in one) != (OPEN in other):
        return one == other
    ours, theirs = _unsigned(one), _unsigned(other)
    shared, fewest = len(ours & theirs), min(len(ours), len(theirs))
    is_quoted = fewest >= _QUOTED and shared >= 0.9 * fewest
    if not (is_quoted or (shared >= FEWEST_SHARED and overlap(one, other) >= _ALIKE)):
        return False
    # Sentences of one shape about different code are different notes.
    apart = _has_own_code(one, other) and _has_own_code(other, one)
    return not apart and 2 * len(subject(one & other)) > len(subject(ours & theirs))

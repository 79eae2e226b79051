"""The words that carry a sentence's subject."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from typing import cast

_FILLER = frozenset(
    """
    a about actually after again all already also always am an and any are as at be been before
    but by can could did didn do does doesn don dont e for from g get go going good got great had
    has have here hey how i if in instead into is isn it its just keep know let lets like ll looks
    m make maybe me more must my need never nice no nope not now of oh ok okay on one only or our
    please pls plz re really s said same see should shouldn so some still stop sure t than thank
    thanks that the their them then there these they think this those to told too us use used using
    ve very wait want was we well were what when where which why will with won would y yeah yes you
    your
    aber auch bitte das dem den der die doch du ein eine es ich ist mit nein nicht statt und wir zu
    al con de del el en favor la las lo los para por que un una vez
    avec des du est et il je le les ne non nous pas plutôt pour stp une
    não uma com
    а в вместо же и как мы на надо не нет но пожалуйста с ты что это я
    """.split()  # noqa: SIM905 - one line for each language reads better than a list
)
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f"
_WORD = re.compile(rf"[{_UNSPACED}]+|[^\W_{_UNSPACED}]+")
_NEGATION = re.compile(
    r"\b(?:no|not|never|don'?t|dont|stop|without|avoid"
    r"|nicht|keine?n?|nie|nunca|não|pas|jamais|не)\b"
    r"|n['’]t\b|[不别別勿]|ない|禁止",
    re.I,
)
_CLAUSE_END = re.compile(
    r"[,;:，；]| (?:but|and) "
    r"|(?<!do)(?<!does)(?<!should)(?<!must) (?=not |instead of |rather than )"
)


def is_unspaced(text: str) -> bool:
    """Whether it holds a script that puts no spaces between its words."""
    return not text.isascii() and re.search(f"[{_UNSPACED}]", text) is not None


@functools.cache
def _english() -> Callable[[str], str]:
    import snowballstemmer

    return cast("Callable[[str], str]", snowballstemmer.stemmer("english").stemWord)


@functools.lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """The same for `commit` and `committed`. Other languages are known by how a word opens."""
    return _english()(word) if word.isascii() else word[:6]


def content_words(text: str) -> list[str]:
    """Lower-case words in order, without filler. Scripts without spaces give character pairs."""
    words = []
    for word in _WORD.findall(text.lower()):
        if is_unspaced(word):
            words += [word[index : index + 2] for index in range(max(len(word) - 1, 1))]
        elif word not in _FILLER and not word.isdigit():
            words.append(word)
    return words


def stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, content_words(text)))


def sentences(text: str) -> list[str]:
    return [
        part.strip() for part in re.split(r"(?<=[.!?])\s+|(?<=[。！？])|\n", text) if part.strip()
    ]


def signed_terms(text: str) -> frozenset[str]:
    """Stems, with `!` before those in a negated clause, so that opposites are not alike."""
    terms: set[str] = set()
    for clause in _CLAUSE_END.split(text):
        is_negated = _NEGATION.search(clause) or clause.startswith(("instead of", "rather than"))
        terms.update("!" * bool(is_negated) + term for term in stems(clause))
    return frozenset(terms)

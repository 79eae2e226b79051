"""The words that carry a sentence's subject, and grouping by them."""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from collections.abc import Callable, Sequence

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
_IS_UNSPACED = re.compile(rf"[{_UNSPACED}]").match
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|(?<!s)s|e)$")


@functools.lru_cache(maxsize=1 << 14)
def stem(word: str) -> str:
    """Crude, but the same for `commit`, `commits` and `committed`."""
    if not word.isascii():
        return word[:6]
    root = _ENDING.sub("", word)
    return root[:-1] if len(root) > 3 and root[-1] == root[-2] else root


def content_words(text: str) -> list[str]:
    """Lower-case words in order, without filler. Scripts without spaces give character pairs."""
    words = []
    for word in _WORD.findall(text.lower()):
        if _IS_UNSPACED(word):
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


def jaccard(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / (len(one | other) or 1)


def cluster(
    subjects: Sequence[frozenset[str]], alike: Callable[[frozenset[str], frozenset[str]], bool]
) -> list[list[int]]:
    """Indices, grouped around the earliest subject that each is like.

    Comparing with a group's first member alone stops chains of near misses from joining unrelated
    subjects, and keeps a group's identity as the history grows.
    """
    groups: dict[int, list[int]] = {}
    leaders_by_word: dict[str, list[int]] = defaultdict(list)
    for index, subject in enumerate(subjects):
        near = sorted({leader for word in subject for leader in leaders_by_word[word]})
        leader = next((each for each in near if alike(subjects[each], subject)), index)
        groups.setdefault(leader, []).append(index)
        if leader == index:
            for word in subject:
                leaders_by_word[word].append(index)
    return list(groups.values())


def words_pattern(subject: frozenset[str]) -> str:
    """An expression for a text that holds all of these stems, in any order."""
    edge = {True: r"\b", False: ""}
    wanted = (f"(?=.*{edge[word.isascii()]}{re.escape(word)})" for word in sorted(subject)[:6])
    return "(?is)^" + "".join(wanted)

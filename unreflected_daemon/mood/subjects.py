"""The few plain words that the narrative borrows from the person: subjects, and a standing wish.

The file enters a system prompt, so only lower-case words pass, a subject being two at most.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from unreflected_daemon.mood.speech import own_words
from unreflected_daemon.mood.week import Talk
from unreflected_daemon.support import words

Key = tuple[str, ...]  # a subject's stems


class Phrase(NamedTuple):
    """Neighbouring words that could name a subject, and what the word before them suggests."""

    run: list[str]
    ends_with_noun: bool
    starts_with_verb: bool


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# What follows one of these, up to the next word that is no subject, is a noun phrase.
_LEADS = _set("a an the my our your their its each every any some about for of in on from with")
_VERB_LEADS = _set("to not should can could will would must is are it we i you only never always")
_GRAMMAR = _LEADS | _set(
    """above across against alongside anymore available away back because been being below best
    better between both correct current default different directly down during each either else
    enough etc even ever everything existing few first found full her him his however inside last
    later latest least less lot many might most much multiple new next nothing off old once ones
    other out over own per possible previous prior proper real recent remaining right several
    similar simple since single something specific such three through top two under unless until
    upon via way whether while whole within without wrong yet"""
)
# Said of any work at all, so they name none.
_ROUTINE = _set(
    """add allow analyse analysis analyze apply approach ask branch bug build bump call case change
    check code codebase come comment commit context continue create drop enable end ensure error
    example explain fail feat feature file find fix folder follow give handle help idea implement
    implementation improve improvement include increase info information investigate issue item line
    look main mention merge move name note open option part phase plan point problem project pull
    push put question read refactor remove repo repository request research resolve result review
    run set show start step stuff support take task tell thing time try update user version work
    write"""
)
_ROUTINE_STEMS = frozenset(map(words.stem, _ROUTINE))
_NO_NOUN = re.compile(r"(?:[^e]ed|[^p]ly|ous|ful|less|[^t]able|ible|ize|ify|self)$")
_TOKEN = re.compile(r"[A-Za-z0-9'-]+|\S")
_DOCUMENT = re.compile(r"(?<=[\d/ @])-?([a-z]+(?:-[a-z]+)+)\.md\b")
_PAIR_WEIGHT = 2  # two words tell more than one, so a pair beats a word that is commoner
_PAIR_SHARE = 0.6  # of a word's score: enough for a pair that holds it to take its place
_FEW_MESSAGES = 4  # too few for any word to recur
_STOCK_SESSIONS = 3
_WISH = re.compile(r"\b(?:before|first|always|never|don't|do not|ask me|without|yourself)\b")
_WISH_SESSIONS, _WISH_LIKENESS = 3, 0.7
_RETOLD = {"you": "I", "your": "my", "yourself": "myself", "you're": "I am", "me": "them"}
_RETOLD |= {"i": "they", "my": "their", "i'm": "they are", "please": "", "pls": ""}


def _is_subject(word: str) -> bool:
    return (
        bool(re.fullmatch("[a-z]{3,16}", word) and words.content_words(word))
        and word not in _GRAMMAR
        and words.stem(word) not in _ROUTINE_STEMS
        and not _NO_NOUN.search(word)
    )


def _phrases(text: str, *, heading: bool) -> Iterator[Phrase]:
    run: list[str] = []
    before = ""
    for token in (*_TOKEN.findall(text), "."):
        # In prose, a capital marks a name or a sentence's opening verb.
        word = token.lower() if heading and token.istitle() else token
        if _is_subject(word) and not (run and word.endswith("ing")):
            run.append(word)
            continue
        if run:
            is_object = before in _LEADS or (before in _ROUTINE and len(run) > 1)
            is_named = heading and bool(before or len(run) > 1) and before not in _VERB_LEADS
            yield Phrase(run, is_object or is_named, before in _VERB_LEADS)
        run, before = [], token.lower()


def _mentions(talk: Talk, stock: set[str]) -> Iterator[list[Phrase]]:
    """The phrases of the session's title, of each document that it names and of each message."""
    documents = {name for each in talk.messages for name in _DOCUMENT.findall(each.text[:300])}
    headings = [own_words(talk.title), *(name.replace("-", " ") for name in sorted(documents))]
    if talk.language != "another language":  # whose grammar would pass for subjects
        for heading in headings:
            yield from [list(_phrases(heading, heading=True))] * 2  # it sums up, so counts twice
        for said in dict.fromkeys(each.said for each in talk.messages):  # a retry is no mention
            own = "\n".join(line for line in said.split("\n") if line not in stock)
            yield list(_phrases(own, heading=talk.language != "English"))


def _stock_lines(week: Sequence[Talk]) -> set[str]:
    """Those that are pasted into the requests of several sessions, whatever each is about."""
    counts = Counter[str]()
    for talk in week:
        longer = (each.said.split("\n") for each in talk.messages if "\n" in each.said)
        counts.update({line for lines in longer for line in lines})
    return {line for line, count in counts.items() if count >= _STOCK_SESSIONS}


def _key(term: Sequence[str]) -> Key:
    return tuple(map(words.stem, term))


def _is_akin(one: str, other: str) -> bool:
    """The same word, or its short form: `doc` beside `documentation`."""
    return one.startswith(other) or other.startswith(one)


class Subjects:
    """The nouns, and pairs of words ending in one, that the sessions of a week return to."""

    def __init__(self, week: Sequence[Talk]) -> None:
        self._counts: dict[Talk, Counter[Key]] = {talk: Counter() for talk in week}
        self._spellings: dict[Key, Counter[str]] = defaultdict(Counter)
        self._as_noun: Counter[Key] = Counter()  # less its uses as a verb
        stock = _stock_lines(week)
        for talk, counts in self._counts.items():
            for phrases in _mentions(talk, stock):
                counts.update({key for phrase in phrases for key in self._note(phrase)})
            # A branch's name may be made up by a tool, so it only adds to what was said.
            named = words.stems(talk.branch)
            counts.update([key for key in counts if named.issuperset(key)])
        self._total = sum(self._counts.values(), Counter[Key]())

    def _note(self, phrase: Phrase) -> list[Key]:
        terms = [*zip(phrase.run), *pairwise(phrase.run)]
        self._as_noun[_key(phrase.run[:1])] -= phrase.starts_with_verb
        if phrase.ends_with_noun:
            self._as_noun[_key(phrase.run[-1:])] += 1
            for term in terms:
                self._spellings[_key(term)][" ".join(term)] += 1
        return [_key(term) for term in terms]

    def of(self, talks: Sequence[Talk], most: int) -> list[str]:
        """What these sessions were most about. Failing that, one noun of the opening request."""
        scores: dict[Key, float] = defaultdict(float)
        for talk in talks:
            for key, count in sorted(self._counts[talk].items()):
                if key in self._spellings and self._as_noun[key[-1:]] > 0:
                    is_set_pair = len(key) == 2 and self._total[key] > 1
                    scores[key] += count**0.5 * (_PAIR_WEIGHT if is_set_pair else 1)
        recurring = [key for key in scores if self._total[key] > 1]
        if not recurring and sum(len(talk.messages) for talk in talks) <= _FEW_MESSAGES:
            opening = words.stems("".join(each.said for each in talks[0].messages[:1]))
            asked = [key for key in scores if opening.issuperset(key)]
            recurring, most = sorted(asked, key=len, reverse=True), 1
        ranked = sorted(recurring, key=lambda key: (-scores[key], -self._total[key]))
        chosen: list[Key] = []
        for key in ranked[: 10 * most]:
            fuller = (k for k in ranked if {*key} < {*k} and scores[k] >= _PAIR_SHARE * scores[key])
            best = next(fuller, key)
            if not any(_is_akin(one, word) for one in best for other in chosen for word in other):
                chosen.append(best)
        return [self._spellings[key].most_common(1)[0][0] for key in chosen[:most]]


def standing_wish(week: Sequence[Talk]) -> str:
    """A wish about how to work, made almost word for word in several sessions, as I retell it."""
    said = [
        (number, sentence.rstrip(".!"))
        for number, talk in enumerate(week)
        for message in talk.messages
        for sentence in words.sentences(message.said.lower())
        if re.fullmatch(r"(?:[a-z']+,? ){3,17}[a-z']+[.!]*", sentence) and _WISH.search(sentence)
    ]
    terms = [words.stems(sentence) for _, sentence in said]
    groups = (
        [
            at
            for at, other in enumerate(terms)
            if len(one & other) >= _WISH_LIKENESS * len(one | other)
        ]
        for one in terms
    )
    best = max(groups, key=lambda group: len({said[at][0] for at in group}), default=[])
    if len({said[at][0] for at in best}) < _WISH_SESSIONS:
        return ""
    wish = re.sub(r"\b(for|to|with|by) you\b", r"\1 ME", said[best[-1]][1])
    wish = re.sub(r"\byou are\b", "you're", wish)
    retold = re.sub(r"[a-z']+", lambda word: _RETOLD.get(word[0], word[0]), wish)
    return " ".join(retold.replace("ME", "me").split()).strip(", ")

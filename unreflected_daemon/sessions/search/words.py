"""Text as the index keeps it, and the user's words as a query in which nothing is syntax."""

from __future__ import annotations

import re

from unreflected_daemon.support.text import encodable

OPEN, CLOSE = "\x02", "\x03"  # around a match
_BREAK = "\x1f"  # ends a word for SQLite, and is taken out before the text is shown
_RESERVED = dict.fromkeys(map(ord, ("\0", OPEN, CLOSE, _BREAK)), " ")
# Scripts without spaces between words: Thai, kana, Han and Hangul. Each character is indexed as
# a word, so that any run of them is found as a phrase.
_UNSPACED = (
    "[\u0e01-\u0e5b\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3\uff66-\uff9f\U00020000-\U000323af]"
)
_MOST_WORDS = 60  # of pasted text; the time grows with each, and so many single out any hit


def indexed(text: str) -> str:
    if text.isascii():
        return text.translate(_RESERVED)
    import unicodedata

    text = unicodedata.normalize("NFC", encodable(text).translate(_RESERVED))
    return _BREAK.join(re.split(f"({_UNSPACED})", text))


def shown(text: str) -> str:
    return text.replace(_BREAK, "")


def _phrase(text: str) -> str:
    return '"' + indexed(text).replace('"', " ") + '"'


def words_in(text: str) -> list[str]:
    """What stands between spaces, if it has a letter or a digit. Punctuation is not indexed."""
    return [word for word in text.split() if any(map(str.isalnum, word))][:_MOST_WORDS]


def all_of(words: list[str]) -> str:
    """Every word must occur. The whole phrase adds to the score, so it is found first."""
    each = " AND ".join(map(_phrase, words))
    return f"{_phrase(' '.join(words))} OR ({each})" if words[1:] else each


def terms_in(words: list[str]) -> list[str]:
    """The parts of the words, for a looser search. Numbers differ between occasions."""
    text = " ".join(words).lower()
    terms = re.findall(r"[^\W\d_]{2,}", text)
    if not text.isascii():
        pairs = re.findall(f"(?=({_UNSPACED}{{2}}))", text)
        terms = re.findall(r"[^\W\d_]{2,}", re.sub(_UNSPACED, " ", text)) + pairs
    return list(dict.fromkeys(terms))[:_MOST_WORDS]


def most_of(terms: list[str], needed: int) -> str:
    """Finds all that has `needed` of the terms, and more.

    Such a text lacks only the rest, so it has one of the longest few, which are seldom common.
    """
    longest = sorted(terms, key=len)[needed - 1 :]
    return " AND ".join(f"({' OR '.join(map(_phrase, each))})" for each in (longest, terms))

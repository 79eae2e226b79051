"""Checks that hold for any model's text. Each raises `BadAnswer`, saying what it found."""

from __future__ import annotations

import re
from collections.abc import Iterator

from unreflected_daemon.llm.errors import BadAnswer
from unreflected_daemon.sessions.model import MODEL_CALL_MARK
from unreflected_daemon.support.text import shorten

# "One" is left out: it is a pronoun as often as a count.
_NUMBER_WORDS = {
    word: str(value)
    for words, start, step in (
        ("two three four five six seven eight nine ten eleven twelve thirteen fourteen", 2, 1),
        ("fifteen sixteen seventeen eighteen nineteen", 15, 1),
        ("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10),
    )
    for value, word in zip(range(start, 100, step), words.split(), strict=False)
} | {"twice": "2", "thrice": "3", "dozen": "12", "hundred": "100", "thousand": "1000"}
_NUMBER = re.compile(
    rf"\d+(?:[.,]\d+)*|\b(?:{'|'.join(_NUMBER_WORDS)}|dozens|hundreds|thousands|millions?)\b"
)
_QUOTED = re.compile(
    r"```[^\n`]*\n(.*?)```|`+([^`]+)`+|\"([^\"\n]+)\"|“([^”]+)”|«([^»]+)»"
    r"|(?<!\w)['‘](\S[^\n]*?)['’](?!\w)",
    re.S,
)
# A flag, a path, an address, a file name, an identifier or a piece of shell.
_CODE_LIKE = re.compile(r"^--?[a-zA-Z]|^\.\w|\w\.\w|[a-z][A-Z]|\w\(|[/\\_=$|<>@~{}]|&&")
_PROSE = frozenset({"e.g", "i.e", "and/or"})
# Programs whose names are not everyday words, and the word that follows.
_COMMAND = re.compile(
    r"\b(sudo|rm|mv|cp|chmod|chown|curl|wget|ssh|scp|bash|sh|git|gh|npm|npx|pnpm|yarn|bun|deno"
    r"|pip3?|pipx|uv|python3?|pytest|cargo|docker|kubectl|terraform|brew|apt|mvn|gradle)"
    r"\b(?: ([a-z][\w:-]*))?"
)
_WORD = re.compile(r"\w[\w:-]*\w|\w")
_LINKING = frozenset(
    {"and", "or", "is", "are", "was", "to", "for", "with", "in", "as", "when", "directly"}
    | {"instead", "command", "commands", "does", "has", "which", "that", "because", "rather"}
)


def _plain(text: str) -> str:
    return " ".join(text.lower().split())


def _numbers(text: str) -> Iterator[tuple[str, str]]:
    """Each number as written, and its value."""
    for written in _NUMBER.findall(text.lower()):
        yield written, _NUMBER_WORDS.get(written, written.replace(",", ""))


def _unsupported(text: str, evidence: str) -> Iterator[tuple[str, str]]:
    known, values = _plain(evidence), {value for _, value in _numbers(evidence)}
    for match in _QUOTED.finditer(text):
        for line in "".join(match.groups("")).splitlines():
            if _plain(line).rstrip(".,") not in known:
                yield "quotation", line
    yield from (("number", written) for written, value in _numbers(text) if value not in values)
    for token in text.replace("`", " ").split():
        token = token.lstrip("([\"'“‘*").rstrip(")]\"'”’*.,:;!?").removesuffix("'s")
        if _CODE_LIKE.search(token) and token not in _PROSE and token.lower() not in known:
            yield "path or name", token
    words = set(_WORD.findall(known))
    for match in _COMMAND.finditer(text):
        program, following = match.groups()
        if program not in words or (following and following not in words | _LINKING):
            yield "command", match[0]


def check_grounded(text: str, evidence: str) -> None:
    """No number, quotation, path or command that the evidence lacks."""
    for kind, found in _unsupported(text, evidence):
        raise BadAnswer(
            f"the model's text has a {kind} that the evidence lacks: {shorten(found, 60)}"
        )


def check_length(text: str, least: int, most: int) -> None:
    words = len(text.split())
    if not least <= words <= most:
        raise BadAnswer(f"the model wrote {words} words, not {least} to {most}")


def sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.!?])\s+", text.strip())


def check_well_formed(text: str) -> None:
    """Printable, finished, and neither looping nor echoing the prompt."""
    if not " ".join(text.split()).isprintable():
        raise BadAnswer("the model's text holds control characters")
    if MODEL_CALL_MARK in text:
        raise BadAnswer("the model repeated the prompt")
    if text.count("`") % 2 or not text.rstrip(")*\"'”’").endswith((".", "!", "?", "`")):
        raise BadAnswer("the model's answer was cut off")
    said = [_plain(sentence) for sentence in sentences(text) if " " in sentence]
    if len(set(said)) < len(said):
        raise BadAnswer("the model's text repeats a sentence")

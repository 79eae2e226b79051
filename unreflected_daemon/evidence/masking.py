"""Takes out of a message what differs from one occasion to the next. It knows no tool."""

from __future__ import annotations

import functools
import re
import zlib

GAP = "…"
_LENGTH = 200  # characters; a message becomes a stored key, and its opening tells it from others
_PREFIX = (
    r"^(?:E\s+|[×✗✖✘❌│]\s*|\[?\d[\d:/.TZ+-]{7,}\]?\s+|#\d+ [\d.]+ |\[(?:ERROR|FATAL)\] |> "
    r"|\S+\.\w+(?::\d+(?::\d+)?|\(\d+,\d+\)):? (?:- )?"
    r"|(?:\(eval\)|\S*\b(?:ba|z)?sh):\s?(?:line )?(?:\d+: )?)+"
)
_PLACE = r"\s+(?:\(|at |in |from )+['\"]?\S*[\w-]\.\w+:\d+.*$|\s+from ['\"]/.*$"
_JSON_MESSAGE = r'"(?:message|msg|error|detail)"\s*:\s*"((?:[^"\\]|\\.)+)"'
_ABSOLUTE = r"(?<![\w.:/~}-])(?:~|[A-Z]:)?(?:[/\\]+[\w.@+%\[\]-]+){2,}/?"
_VARYING = (
    r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b0x[0-9a-f]+\b|\[?REDACTED\]?"
    r"|\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,}\b"
    # Ports and status codes tell one problem from another, so they stay.
    r"|((?:(?<=localhost:)|(?<=\.\d:)|(?<=[:\]]:)|(?<=[pP]ort |HTTP |code ))\d+)"
    r"|(?<![A-Za-z\d_])\d+(?:[.,]\d+)*"
)
_NAME = r"(?<!\w)(?:'[^']+'|\"[^\"]+\"|`[^`]+`|‘[^’]+’)|[\w.@-]*/[^\s:'\"]+"


def essence(line: str) -> str:
    """The message without the time, shell, source position, JSON or long paths around it."""
    if line.startswith(("{", "[{")) and (inner := re.findall(_JSON_MESSAGE, line)):
        line = inner[-1].replace('\\"', '"')
    text = re.sub(_PLACE, "", re.sub(_PREFIX, "", line))
    return " ".join(re.sub(_ABSOLUTE, _file_name, text).split())[:_LENGTH]


def _file_name(path: re.Match[str]) -> str:
    """The folder differs between checkouts, and a name with digits differs between runs."""
    name = re.split(r"[/\\]", path[0].rstrip("/"))[-1]
    return GAP if re.search(r"\d", name) else f"{GAP}/{name}"


@functools.lru_cache(maxsize=1 << 14)
def masked(message: str) -> str:
    """Without numbers and identifiers."""
    return re.sub(_VARYING, lambda found: found[1] or GAP, message)


def without_first_name(message: str) -> str | None:
    """With its first name masked, if another one stays to say what it is about."""
    return re.sub(_NAME, GAP, message, count=1) if len(re.findall(_NAME, message)) > 1 else None


def without_names(message: str) -> str:
    return re.sub(_NAME, GAP, message)


def mark(line: str) -> int:
    """Equal for lines that differ in their numbers alone."""
    return zlib.crc32(line.strip().encode(errors="replace").translate(None, b"0123456789"))


def shared_wording(messages: list[str]) -> str:
    """The last message, with a gap for the words that most of the others lack."""
    others = [{*words, *map(masked, words)} for words in map(str.split, messages)]
    words: list[str] = []
    for given in messages[-1].split():
        usual = (w for w in (given, masked(given)) if 2 * sum(w in o for o in others) > len(others))
        word = next(usual, GAP)
        if word != GAP or words[-1:] != [GAP]:
            words.append(word)
    return " ".join(words)


def path_family(path: str) -> str:
    """The path; or, where its name is made up afresh each time, its folder and its kind."""
    *folders, name = path.split("/")
    if not re.search(r"\d", name) or not (path[0] in "/~" or re.search(r"[0-9a-f]{6}", name)):
        return path
    return "/".join((*folders[-1:], "*" + name[name.rfind(".") :] * ("." in name)))

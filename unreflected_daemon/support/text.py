"""Wording helpers, and the one place where foreign text is made harmless for display."""

from __future__ import annotations

# Controls, line and paragraph separators, and the marks that reorder text on screen.
_ACTIVE = (
    *range(0x20),
    *range(0x7F, 0xA0),
    *range(0x2028, 0x202F),
    *range(0x2066, 0x206A),
)
_ESCAPES = {code: ascii(chr(code))[1:-1] for code in _ACTIVE}
_BLOCK_ESCAPES = {code: shown for code, shown in _ESCAPES.items() if chr(code) not in "\n\t"}


def encodable(text: str) -> str:
    """Spell out lone surrogates, such as those that stand for a file name's invalid bytes."""
    if text.isascii():
        return text
    try:
        return text.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")
    except UnicodeEncodeError:
        return text.encode("utf-8", "backslashreplace").decode()


def inert(text: str) -> str:
    """One line that cannot drive a terminal: control characters become visible escapes."""
    return text if text.isprintable() else encodable(text).translate(_ESCAPES)


def inert_block(text: str) -> str:
    """Like `inert`, but line feeds and tabs stay."""
    text = encodable(text).replace("\r\n", "\n")
    for code, shown in _BLOCK_ESCAPES.items():  # on a whole page, far quicker than `translate`
        text = text.replace(chr(code), shown)
    return text


def plural(count: int, noun: str, many: str | None = None) -> str:
    """`1 log`, `2 logs`."""
    return f"{count} {noun if count == 1 else many or noun + 's'}"


def shorten(text: str, limit: int) -> str:
    """One line of at most `limit` characters, with an ellipsis where it was cut."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def listing(items: list[str]) -> str:
    """`a`, `a and b`, `a, b and c`."""
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def size(text: str) -> int:
    """In bytes of UTF-8, which follow a model's tokens in any script, as characters do not."""
    return len(text.encode(errors="replace"))


def cut(text: str, limit: int) -> str:
    """The longest opening that is of at most this `size`."""
    return text.encode(errors="replace")[: max(limit, 0)].decode(errors="ignore")

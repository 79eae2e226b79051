"""JSON and JSON Lines, read fast where they are sound and leniently where they are not."""

from __future__ import annotations

import contextlib
import io
import json
import re
import sys
import zlib
from collections.abc import Iterator
from typing import IO, Any, TypeVar, cast

import msgspec

from unreflected_daemon.sessions.digest import NotUnderstoodError
from unreflected_daemon.sessions.readers.base import Reading
from unreflected_daemon.support import files

T = TypeVar("T")

_LONG_LINE = 4 * files.MB
_STRING_END = 50_000  # bytes kept from each end of a string, in a line longer than that
_MOST_REPAIRS = 20
_UNREADABLE = (ValueError, RecursionError)


def _lenient(data: bytes) -> Iterator[bytes]:
    """Each JSON value in `data`, written again as sound UTF-8."""
    text = data.decode(errors="replace")
    decoder, position = json.JSONDecoder(strict=False, parse_constant=lambda _: None), 0
    while start := re.compile(r"[^\s\ufeff\0\x1a]").search(text, position):
        value, position = decoder.raw_decode(text, start.start())
        yield json.dumps(value, ensure_ascii=False).encode(errors="replace")


def loads(data: object) -> Any:
    """One JSON value, or None where there is none."""
    if not isinstance(data, bytes | str | msgspec.Raw):
        return None
    try:
        return msgspec.json.decode(data)
    except _UNREADABLE:
        raw = data.encode(errors="replace") if isinstance(data, str) else bytes(data)
    try:
        return msgspec.json.decode(next(_lenient(raw), b"null"))
    except _UNREADABLE:
        return None


def load(path: str, limit: int = 200 * files.MB) -> Any:
    return loads(files.decode(files.read_bytes(path, limit), "replace"))


def checksum(*values: object) -> str:
    return f"{zlib.crc32(ascii(values).encode()):08x}"


def _ends(string: bytes) -> bytes:
    """The two ends of a JSON string's content, cut between escapes."""
    if len(string) <= 3 * _STRING_END:
        return string
    head = re.match(rb"(?:[^\\]++|\\u\w{4}|\\[^u])*+", string[:_STRING_END])
    # Any byte but a backslash ends an escape, or leaves only harmless hex digits of one.
    tail = string[-_STRING_END:].lstrip(b"\\")[1:]
    return (head[0] if head else b"") + "\\n…\\n".encode() + tail


def _shortened(piece: bytes, file: IO[bytes]) -> bytes:
    """The rest of a very long line, without the middles of its long strings or ever holding it."""
    content = re.compile(rb'(?s)(?:[^"\\]++|\\.)*+')
    kept, string, ended = bytearray(), None, False
    while piece:
        position = 0
        while position < len(piece) and len(kept) < 2 * _LONG_LINE:
            if string is None:
                end = piece.find(b'"', position) + 1
                kept += piece[position : end or None]
                position, string = (end, b"") if end else (len(piece), None)
                continue
            match = content.match(piece, position)
            end = match.end() if match else position
            string = _ends(string + piece[position:end])
            if piece[end : end + 1] == b"\\":
                string += b"\\" + file.read(1)
            elif end < len(piece):
                kept += string + b'"'
                string = None
            position = end + 1
        ended = piece.endswith(b"\n")
        piece = b"" if ended else file.readline(files.MB)
    return bytes(kept) + (b"\n" if ended else b"")


class _AsUtf8(io.RawIOBase):
    """A file in another encoding, converted piece by piece."""

    def __init__(self, file: IO[bytes], encoding: str) -> None:
        self._text = io.TextIOWrapper(file, encoding, "replace")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._text.read(len(buffer) // 4).encode()  # a character takes up to four bytes
        buffer[: len(data)] = data
        return len(data)


@contextlib.contextmanager
def _opened(path: str) -> Iterator[IO[bytes]]:
    if not path.endswith(".zst"):
        with open(path, "rb", buffering=1 << 18) as file:
            yield file
        return
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        with zstd.open(path) as unpacked:
            yield cast(IO[bytes], unpacked)
    except zstd.ZstdError as error:
        raise EOFError from error


def lines(reading: Reading) -> Iterator[bytes]:
    """From the reading's offset, which is moved to the end if the last line is whole."""
    start, reading.offset, line = reading.offset, 0, b""
    try:
        with _opened(reading.path) as file:
            mark, encoding = files.sniff_encoding(file.read(4))
            file.seek(start or len(mark))
            utf8 = file if encoding == "utf-8" else io.BufferedReader(_AsUtf8(file, encoding))
            while piece := utf8.readline(_LONG_LINE):
                yield (line := piece if len(piece) < _LONG_LINE else _shortened(piece, utf8))
            if utf8 is file and line.endswith(b"\n") and not reading.path.endswith(".zst"):
                reading.offset = file.tell()
    except EOFError:
        if not line:
            raise NotUnderstoodError("it is not compressed with Zstandard, or is damaged") from None
        reading.skip("damaged ending", "it cannot be unpacked")


def _conformed(data: bytes, decoder: msgspec.json.Decoder[T], reading: Reading, line: int) -> T:
    """Decode a record after dropping each value that has the wrong type."""
    for _ in range(_MOST_REPAIRS):
        try:
            return decoder.decode(data)
        except msgspec.ValidationError as error:
            steps = re.findall(r"\.(\w+)|\[(\d+)\]", str(error).partition(" - at `$")[2])
            if not steps:
                raise
        holder = record = json.loads(data)
        for key, index in steps[:-1]:
            holder = holder[key or int(index)]
        if holder.pop(steps[-1][0] or int(steps[-1][1])) is not None:
            reading.skip("unexpected value", f"line {line}")
        data = json.dumps(record).encode()
    raise ValueError("too many values of the wrong type")


def records(reading: Reading, decoder: msgspec.json.Decoder[T]) -> Iterator[tuple[int, T]]:
    """Each record with its line number. An unfinished last line is passed over in silence."""
    decode, number, good, bad = decoder.decode, reading.line, reading.line > 0, False
    for number, line in enumerate(lines(reading), reading.line + 1):
        try:
            record = decode(line)
        except _UNREADABLE:
            found: list[T] = []
            try:
                for value in _lenient(line):
                    found.append(_conformed(value, decoder, reading, number))
            except _UNREADABLE:
                if line.endswith(b"\n") or not line.lstrip().startswith(b"{"):
                    reading.skip("unreadable line", f"line {number}")
                    bad = True
            good |= bool(found)
            yield from ((number, each) for each in found)
        else:
            good = True
            yield number, record
    reading.line = number
    if bad and not good:
        raise NotUnderstoodError("no line of it is a JSON record")

"""Reads a transcript that has grown from where the last reading stopped.

A large transcript that is still in use leaves a bookmark in its digest: the reader as it was before
it finished, pickled, less the events that the digest holds anyway. A bookmark is only a shortcut.
One that is damaged, or does not fit the file or this program, only costs a whole reading.
"""

from __future__ import annotations

import io
import os
import pickle
import zlib
from array import array
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol, TypeVar

import msgspec

from unreflected_daemon.sessions.builder import Builder
from unreflected_daemon.sessions.digest import Body, Counts, Digest, Head
from unreflected_daemon.sessions.model import Primitive, Prompt, Reply, Tokens, ToolCall
from unreflected_daemon.sessions.readers import jsonl
from unreflected_daemon.sessions.readers.base import Reading
from unreflected_daemon.support import program

T_contra = TypeVar("T_contra", contravariant=True)
T = TypeVar("T")

_FORMAT = 1
_READERS = "unreflected_daemon.sessions.readers."
# What a reader holds besides its own classes, and what rebuilds an array and a struct.
_PARTS: tuple[Any, ...] = (
    *(Builder, Head, Counts, Prompt, Reply, ToolCall, Primitive, Tokens, array),
    *(each.__reduce_ex__(4)[0] for each in (array("q"), Head(agent="claude", id=""))),
)
_SAMPLE = 1 << 16  # bytes at each end of what was read, by which a rewritten file is known


class Transcript(Protocol[T_contra]):
    """Whatever text it holds between records must be redacted, for it is stored."""

    out: Builder

    def take(self, line: int, record: T_contra) -> None: ...

    def finish(self, bookmark: bytes) -> Digest | None: ...


class _Bookmark(NamedTuple):
    version: int
    sample: str
    offset: int
    line: int
    skipped: dict[str, tuple[int, str]]
    reader: bytes


class _Pickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO, out: Builder) -> None:
        super().__init__(file)
        self._places = {id(each): place for place, each in enumerate(out.held())}

    def persistent_id(self, obj: object) -> int | None:
        return self._places.get(id(obj))


class _Unpickler(pickle.Unpickler):
    def __init__(self, data: bytes, body: Body) -> None:
        super().__init__(io.BytesIO(data))
        self._held = [body.packed, *body.events]

    def persistent_load(self, pid: int) -> object:
        return self._held[pid]

    def find_class(self, module: str, name: str) -> Any:
        """Only what a reader is made of, so that a bookmark can call nothing else."""
        for part in _PARTS:
            if (part.__module__, part.__name__) == (module, name):
                return part
        if module.startswith(_READERS):
            found = super().find_class(module, name)
            if isinstance(found, type) and found.__module__ == module:
                return found
        raise pickle.UnpicklingError(f"{module}.{name} has no place in a bookmark")


def _sample(path: str, offset: int) -> str:
    code = program.stamp("sessions/*.py", "sessions/readers/*.py", "support/*.py")
    with open(path, "rb") as file:
        opening = file.read(min(_SAMPLE, offset))
        file.seek(max(offset - _SAMPLE, 0))
        ending = file.read(min(_SAMPLE, offset))
        return f"{code} {os.fstat(file.fileno()).st_ino} {zlib.crc32(opening + ending)}"


def _resumed(reading: Reading) -> Any:
    """The reader as it was at the bookmark, with `reading` moved there; or None."""
    body = msgspec.msgpack.decode(reading.earlier, type=Body)
    if not body.bookmark:
        return None
    mark = msgspec.msgpack.decode(body.bookmark, type=_Bookmark)
    has_grown = os.path.getsize(reading.path) > mark.offset
    if not has_grown or mark[:2] != (_FORMAT, _sample(reading.path, mark.offset)):
        return None
    reading.offset, reading.line, reading.skipped = mark.offset, mark.line, mark.skipped
    return _Unpickler(mark.reader, body).load()


def _bookmark(reading: Reading, transcript: Transcript[T]) -> bytes:
    if not reading.may_grow or not reading.offset:
        return b""
    _Pickler(pickled := io.BytesIO(), transcript.out).dump(transcript)
    place = reading.offset, reading.line, reading.skipped
    sample = _sample(reading.path, reading.offset)
    return msgspec.msgpack.encode(_Bookmark(_FORMAT, sample, *place, pickled.getvalue()))


def _read_on(
    reading: Reading, transcript: Transcript[T], decoder: msgspec.json.Decoder[T]
) -> Digest | None:
    take = transcript.take
    for line, record in jsonl.records(reading, decoder):
        take(line, record)
    return transcript.finish(_bookmark(reading, transcript))


def read(
    reading: Reading, begin: Callable[[Reading], Transcript[T]], decoder: msgspec.json.Decoder[T]
) -> Digest | None:
    try:
        if reading.earlier and (transcript := _resumed(reading)):
            return _read_on(reading, transcript, decoder)
    except Exception:  # a reader of another make can fail anywhere; a true fault will show again
        reading.offset, reading.line, reading.skipped = 0, 0, {}
    return _read_on(reading, begin(reading), decoder)

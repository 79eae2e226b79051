"""A project's last analysis, kept in the cache so that each session is observed only once."""

from __future__ import annotations

import contextlib
import hashlib
import os
import time
import zlib
from collections.abc import Iterable

import msgspec
from msgspec.structs import replace

from unreflected_daemon.evidence.observation import Observation, Observed
from unreflected_daemon.problems.problem import Problem
from unreflected_daemon.support import files, paths
from unreflected_daemon.support.program import stamp
from unreflected_daemon.support.times import DAY

_FORMAT = 4
_SIZE_LIMIT = 500 * files.MB
_UNUSED = 30 * DAY  # by then its transcripts may be gone, and it should not outlast them for long


class Kept(msgspec.Struct):
    path: str
    identity: str = ""
    surroundings: str = ""
    observed: dict[str, Observed] = {}  # by the session's revision, oldest first
    problems: list[Problem] = []


class _Problem(msgspec.Struct, array_like=True):
    """Its observations and sessions are given by their places, which halves the file."""

    rest: Problem
    observations: list[int | Observation]
    exposed: list[int]


class _File(msgspec.Struct):
    version: int
    program: str
    identity: str
    surroundings: str
    observed: dict[str, Observed]
    problems: list[_Problem]


def digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:32]


def program() -> str:
    return stamp("evidence/*.*", "problems/*.*", "support/words.py", "support/shell.py")


def _checksum(data: bytes | memoryview) -> bytes:
    """It ends the file: a changed byte could otherwise pass for another count or another time."""
    return zlib.crc32(data).to_bytes(4)


def _observations(observed: Iterable[Observed]) -> list[Observation]:
    return [each for session in observed for each in session.observations]


def _packed(kept: Kept) -> list[_Problem]:
    seen = {id(each): place for place, each in enumerate(_observations(kept.observed.values()))}
    sessions = {(each.id, each.at): place for place, each in enumerate(kept.observed.values())}
    return [
        _Problem(
            replace(problem, observations=(), exposed=()),
            [seen.get(id(each), each) for each in problem.observations],
            [sessions[each] for each in problem.exposed],
        )
        for problem in kept.problems
    ]


def _unpacked(file: _File) -> list[Problem]:
    seen = _observations(file.observed.values())
    sessions = [(each.id, each.at) for each in file.observed.values()]
    return [
        replace(
            each.rest,
            observations=tuple(seen[o] if isinstance(o, int) else o for o in each.observations),
            exposed=tuple(map(sessions.__getitem__, each.exposed)),
        )
        for each in file.problems
    ]


def load(question: object) -> Kept:
    """What is kept under this name; nothing, if that is damaged or another program's."""
    path = os.path.join(paths.cache_dir(), "analyses", digest(question))
    with contextlib.suppress(OSError, msgspec.DecodeError, UnicodeError, IndexError):
        data = memoryview(files.read_bytes(path, _SIZE_LIMIT))
        file = msgspec.msgpack.decode(data[:-4], type=_File)
        is_whole = bytes(data[-4:]) == _checksum(data[:-4])
        if is_whole and (file.version, file.program) == (_FORMAT, program()):
            return Kept(path, file.identity, file.surroundings, file.observed, _unpacked(file))
    return Kept(path)


def save(kept: Kept) -> None:
    folder = os.path.dirname(kept.path)
    file = _File(_FORMAT, program(), kept.identity, kept.surroundings, kept.observed, _packed(kept))
    with contextlib.suppress(OSError, UnicodeError):  # Without it, the next run is only slower.
        files.make_private_dir(folder)
        data = msgspec.msgpack.encode(file)
        files.write_atomic(kept.path, data + _checksum(data), mode=files.PRIVATE, durable=False)
        for old in os.scandir(folder):
            if old.stat().st_mtime < time.time() - _UNUSED:
                os.unlink(old.path)

"""Runs the detectors on two cores, where the history is long enough to pay for a process."""

from __future__ import annotations

import io
import pickle
import threading

from unreflected_daemon.findings.candidate import Candidate, Corpus
from unreflected_daemon.findings.detectors import DETECTORS, Detector, detect
from unreflected_daemon.sessions.model import Session
from unreflected_daemon.support.forking import forked_map, usable_cores

_WORTH_A_PROCESS = 3000  # events


def detect_quickly(corpora: list[Corpus]) -> list[list[Candidate]]:
    """The same as `detect`."""
    sessions = {id(session): session for corpus in corpora for session in corpus.sessions}
    events = sum(len(session.events) for session in sessions.values())
    if events < _WORTH_A_PROCESS or usable_cores() < 2 or threading.active_count() > 1:
        return detect(corpora)

    # A forked process has each session at the same address, so only that is sent back.
    class Packer(pickle.Pickler):
        def persistent_id(self, obj: object) -> int | None:
            return id(obj) if type(obj) is Session else None

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, pid: int) -> Session:
            return sessions[pid]

    def work(detectors: tuple[Detector, ...]) -> bytes:
        Packer(packed := io.BytesIO()).dump(detect(corpora, detectors))
        return packed.getvalue()

    # The first detector, that of errors, is about half of the work.
    halves = forked_map(work, (DETECTORS[:1], DETECTORS[1:]))
    first, rest = (Unpacker(io.BytesIO(half)).load() for half in halves)
    return [one + other for one, other in zip(first, rest, strict=True)]

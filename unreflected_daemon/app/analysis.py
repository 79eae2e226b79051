"""A project's problems. They are stored, and each session is observed only once."""

from __future__ import annotations

import contextlib
import functools
import glob
import hashlib
import os
import time
from collections.abc import Callable, Sequence

import msgspec

import unreflected_daemon
from unreflected_daemon.agents.workspace import Workspace
from unreflected_daemon.evidence.observation import Observed, Words
from unreflected_daemon.problems.problem import Problem
from unreflected_daemon.problems.signature import Record
from unreflected_daemon.sessions.library import Summary
from unreflected_daemon.sessions.model import Session
from unreflected_daemon.support import files, paths, repository
from unreflected_daemon.support.times import DAY

_FORMAT = 2
_SIZE_LIMIT = 500 * files.MB
_UNUSED = 30 * DAY  # by then its transcripts may be gone, and it should not outlast them for long


class Analysis:
    """The problems of one history, and the place where their fixes go."""

    def __init__(
        self,
        workspace: Workspace,
        observed: Sequence[Observed],
        problems: Sequence[Problem],
        *,
        identity: str = "",
        unit: str = "session",
    ) -> None:
        """`observed` is oldest first. `identity` tells its ids from those of other projects."""
        self.workspace, self.observed, self.problems = workspace, observed, problems
        self.identity, self.unit = identity, unit

    @functools.cached_property
    def record(self) -> Record:
        return Record(self.observed)

    @functools.cached_property
    def by_id(self) -> dict[str, Observed]:
        return {each.id: each for each in self.observed}

    def id_of(self, problem: Problem) -> str:
        name = f"{self.identity}\0{problem.name}"
        return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:6]

    def has_worked(self, words: Words) -> bool:
        runs = (run for each in self.observed for run in each.successes)
        return any(run.words[: len(words)] == words for run in runs)


class _Stored(msgspec.Struct):
    version: int
    program: str
    identity: str = ""
    surroundings: str = ""
    revisions: list[str] = []  # of each of `observed`
    observed: list[Observed] = []
    problems: list[Problem] = []


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:32]


@functools.cache
def _program() -> str:
    """An upgrade from git need not change the version number, but it does rewrite these files."""
    package = glob.escape(os.path.dirname(unreflected_daemon.__file__))
    patterns = ("evidence/*.*", "problems/*.*", "support/words.py")
    names = sorted(name for each in patterns for name in glob.glob(f"{package}/{each}"))
    return _digest([unreflected_daemon.__version__, *map(os.path.getmtime, names)])


def _load(path: str) -> _Stored:
    with contextlib.suppress(OSError, msgspec.DecodeError, UnicodeError):
        stored = msgspec.msgpack.decode(files.read_bytes(path, _SIZE_LIMIT), type=_Stored)
        if (stored.version, stored.program) == (_FORMAT, _program()):
            return stored
    return _Stored(_FORMAT, _program())


def _save(path: str, stored: _Stored) -> None:
    folder = os.path.dirname(path)
    with contextlib.suppress(OSError, UnicodeError):  # Without it, the next run is only slower.
        files.make_private_dir(folder)
        files.write_atomic(path, msgspec.msgpack.encode(stored), mode=files.PRIVATE, durable=False)
        for old in os.scandir(folder):
            if old.stat().st_mtime < time.time() - _UNUSED:
                os.unlink(old.path)


def _revision(summary: Summary) -> str:
    return f"{summary.agent} {summary.id} {summary.project} {summary.revision}"


def _observed(
    summaries: Sequence[Summary], stored: _Stored, load: Callable[[list[Summary]], list[Session]]
) -> dict[str, Observed]:
    """By revision, in the order of `summaries`."""
    from unreflected_daemon.evidence.observe import observe

    known = dict(zip(stored.revisions, stored.observed, strict=False))
    new = {(each.agent, each.id): each for each in summaries if _revision(each) not in known}
    for session in load(list(new.values())) if new else ():
        known[_revision(new[session.agent, session.id])] = observe(session)
    return {name: known[name] for name in map(_revision, summaries) if name in known}


def analyse(
    question: object,
    project: str | None,
    workspace: Workspace,
    summaries: Sequence[Summary],
    load: Callable[[list[Summary]], list[Session]],
) -> Analysis:
    """`summaries` are oldest first. `question` names the file in which the result is kept."""
    path = os.path.join(paths.cache_dir(), "analyses", _digest(question))
    stored = _load(path)
    skills = sorted({i.name for i in workspace.installed if i.kind in ("skill", "command")})
    surroundings = _digest((workspace.names, skills))
    if (stored.revisions, stored.surroundings) != (list(map(_revision, summaries)), surroundings):
        from unreflected_daemon.problems.ranking import find_problems

        observed = _observed(summaries, stored, load)
        stored.revisions, stored.observed = list(observed), list(observed.values())
        stored.problems = find_problems(Record(stored.observed), workspace.names, skills)
        # A clone, a worktree and a moved folder have the same first commit, and so the same ids.
        stored.identity = (project and repository.identity(project)) or project or ""
        stored.surroundings = surroundings
        _save(path, stored)
    return Analysis(workspace, stored.observed, stored.problems, identity=stored.identity)

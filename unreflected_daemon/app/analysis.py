"""A project's problems, found anew only when its sessions or its surroundings have changed."""

from __future__ import annotations

import bisect
import functools
import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from unreflected_daemon.agents.workspace import Workspace
from unreflected_daemon.app.kept import Kept, digest, program, save
from unreflected_daemon.evidence.observation import Observed, Words
from unreflected_daemon.problems.problem import Problem
from unreflected_daemon.problems.ranking import find_problems
from unreflected_daemon.problems.signature import Record
from unreflected_daemon.support import repository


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
        revision: str = "",
        views: Mapping[str, Workspace] | None = None,
    ) -> None:
        """`observed` is oldest first. `identity` tells its ids from those of other projects.

        `views` has each session's workspace, which is that of its agent.
        """
        self._views = views or {}
        self.workspace, self.observed, self.problems = workspace, observed, problems
        self.identity, self.unit = identity, unit
        self.revision = revision  # changes with the sessions, and with this program

    @functools.cached_property
    def record(self) -> Record:
        return Record(self.observed)

    @functools.cached_property
    def by_id(self) -> dict[str, Observed]:
        return {each.id: each for each in self.observed}

    def workspaces_of(self, sessions: Iterable[str]) -> list[Workspace]:
        """Those of the agents that had these sessions, the one with most of them first."""
        views = [self._views[name] for name in sorted(sessions) if name in self._views]
        counts = Counter(each.agent for each in views)
        found = {each.agent: each for each in views}.values() or [self.workspace]
        return sorted(found, key=lambda each: (-counts[each.agent], each is not self.workspace))

    def id_of(self, problem: Problem) -> str:
        name = f"{self.identity}\0{problem.name}"
        return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:6]

    @functools.cached_property
    def _worked(self) -> list[Words]:
        return sorted({run.words for each in self.observed for run in each.successes})

    def has_worked(self, words: Words) -> bool:
        place = bisect.bisect_left(self._worked, words)
        return any(each[: len(words)] == words for each in self._worked[place : place + 1])


def analyse(
    kept: Kept,
    project: str | None,
    workspace: Workspace,
    observed: Mapping[str, Observed],
    views: Mapping[str, Workspace],
) -> Analysis:
    """`observed` is by the sessions' revisions, oldest first."""
    skills = sorted({i.name for i in workspace.installed if i.kind in ("skill", "command")})
    surroundings, sessions = digest((workspace.names, skills)), list(observed.values())
    if (list(kept.observed), kept.surroundings) != (list(observed), surroundings):
        problems = find_problems(Record(sessions), workspace.names, skills)
        # A clone, a worktree and a moved folder have the same first commit, and so the same ids.
        identity = (project and repository.identity(project)) or project or ""
        kept = Kept(kept.path, identity, surroundings, dict(observed), problems)
        save(kept)
    revision = digest((program(), kept.identity, list(observed)))
    return Analysis(
        workspace, sessions, kept.problems, identity=kept.identity, revision=revision, views=views
    )

"""Whether a project still has the files and scripts that its instructions name."""

from __future__ import annotations

import functools
import glob
import os
import re
from collections import defaultdict

from unreflected_daemon.advice.references import MANIFESTS, Reference
from unreflected_daemon.agents.disk import Disk
from unreflected_daemon.support.repository import git

# With these a manifest has scripts that it does not spell out.
_OPEN_ENDED = re.compile(
    r"^(?:-?include|import|mod)\b|^(?>[^\s#=]*?(?:%|\$[({]))[^\n=]*:(?!=)", re.M
)
_MOST_ASKED = 100  # of git, a process each; a file with more dead paths needs no more evidence


class Contents:
    """An instruction may mean any subproject, so a thing is gone only if none of them has it."""

    def __init__(self, root: str) -> None:
        self._root, self._disk, self._asked = root, Disk(root), 0
        self._scripts = functools.cache(self._read_scripts)
        self.is_gone = functools.cache(self._is_gone)

    @functools.cached_property
    def _holders(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for folder in (*self._disk.in_repository, *self._disk.below):
            for name in glob.glob("*", root_dir=folder, include_hidden=True):
                found[name].append(folder)
        return dict(found)

    def _read_scripts(self, runner: str) -> set[str]:
        """Every word of the runner's manifests; none if they may not hold all its scripts."""
        held = ((folder, n) for n in MANIFESTS[runner] for folder in self._holders.get(n, ()))
        texts = [self._disk.text(os.path.join(*each)) for each in held]
        text = "\n".join(texts)
        if not all(texts) or _OPEN_ENDED.search(text):
            return set()
        return {*re.findall(r"[\w-]+(?::[\w-]+)*", text), *re.findall(r"^[\w-]+", text, re.M)}

    def _is_gone(self, reference: Reference) -> bool:
        name = reference.name
        if reference.runner:
            scripts = self._scripts(reference.runner)
            is_program = os.path.lexists(os.path.join(self._root, "node_modules", ".bin", name))
            return bool(scripts) and name not in scripts and not is_program
        holders = self._holders.get(name.partition("/")[0], [])
        if any(os.path.lexists(os.path.join(folder, name)) for folder in holders):
            return False
        if not (reference.is_ours or self._root in holders):
            return False
        self._asked += 1
        return self._asked <= _MOST_ASKED and not git(self._root, "check-ignore", "--", name)

"""The files and scripts that an instruction takes to exist."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from unreflected_daemon.advice.instructions import Named

# The files in which each runner's scripts are defined.
MANIFESTS = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), ("package.json",)),
    "make": ("Makefile", "makefile", "GNUmakefile"),
    "just": ("justfile", "Justfile", ".justfile"),
}
_SCRIPT = re.compile(r"(?:^|&& )(?:(npm|pnpm|yarn|bun) run|(make|just)) (\w[\w:-]*)(?: |$)")
_PATH = re.compile(r"(?:\./)?((?:\w[\w.-]*/)+(?:[\w.-]+\.[a-z]{1,5})?)")
_PLACEHOLDER = re.compile(
    r"(?i:\b(?:foo|bar|my|your|path|example|name|xxx?)(?:\b|_))|NNN|YYYY|\.\."
)
_BUILT = re.compile(r"(?:^|/)(?:node_modules|dist|build|out|target|coverage|te?mp|var|bin|logs?)/")
_NEED_NOT_EXIST = re.compile(
    r"\b(?:creat|generat|writ|sav|output|add|example|e\.g|such as|like\b|if\b|optional|ignor|remov"
    r"|delet|renam|former|moved|cop[yi]|embed|bundl|compil|built|cach|logs? )",
    re.I,
)
_POINTS = re.compile(r"\b(?:see|read|run|follow)\W*$", re.I)
_LAUNCHED = re.compile(
    r"(?:(?:ba|z)?sh|python3?|node|ruby|source|uv run(?: python)?) (\S+)|(\./\S+)"
)


class Reference(NamedTuple):
    name: str  # a relative path, or a script
    runner: str = ""  # of a script
    is_ours: bool = False  # it is plainly this project's, even if its top folder is gone too


def references(named: Named) -> Iterator[Reference]:
    for found in _SCRIPT.finditer(named.text):
        if not _PLACEHOLDER.fullmatch(found[3]):
            yield Reference(found[3], found[1] or found[2])
    launched = _LAUNCHED.match(named.text)
    path = _PATH.fullmatch(launched[1] or launched[2] if launched else named.text)
    if not path or _PLACEHOLDER.search(path[1]) or _BUILT.search(path[1]):
        return
    if launched or not (named.in_block or _NEED_NOT_EXIST.search(named.sentence)):
        yield Reference(path[1], is_ours=bool(launched or _POINTS.search(named.before)))

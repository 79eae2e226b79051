"""Whether two folders are checkouts of one project."""

from __future__ import annotations

import contextlib
import functools
import os
import re

from unreflected_daemon.support import files, repository

_ORIGIN = re.compile(r'^\[remote "origin"\][^\[]*?^\s*url *= *(.+)', re.M)
_HOW_REACHED = re.compile(r"^\w+://|^[\w.-]+@|(?<=//)[^/@]+@|/?\.git/?$|/$")


def identity(folder: str) -> str | None:
    """Git is asked once for each repository that a run meets."""
    try:
        marker = os.stat(os.path.join(folder, ".git"))
    except OSError:
        return None
    return _identity(folder, marker.st_mtime_ns)


@functools.cache
def _identity(folder: str, _changed: int) -> str | None:
    return repository.identity(folder)


def _names(checkout: str) -> set[str]:
    """Its own path, and where it was cloned from, over whichever protocol."""
    with contextlib.suppress(OSError):
        if origin := _ORIGIN.search(files.read_text(f"{checkout}/.git/config", files.MB)):
            url = _HOW_REACHED.sub("", origin[1].strip())
            return {
                checkout,
                os.path.realpath(url) if os.path.isabs(url) else url.replace(":", "/"),
            }
    return {checkout}


def are_of_one_project(known: str, known_identity: str | None, folder: str) -> bool:
    """A first commit alone does not tell: projects made from one template share theirs."""
    one, other = (os.path.realpath(repository.main_checkout(each)) for each in (known, folder))
    if one == other:
        return True
    is_related = _names(one) & _names(other) if os.path.isdir(one) else known_identity
    return bool(is_related and (first := identity(folder))) and first == (
        known_identity or identity(known)
    )

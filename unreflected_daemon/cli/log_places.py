"""Offers to take notes that lie in another usual place as logs."""

from __future__ import annotations

import json
from collections.abc import Iterable

from unreflected_daemon.backlog.nearby import projects_with_usual_places, unnamed_places
from unreflected_daemon.cli import ask
from unreflected_daemon.cli.output import is_interactive
from unreflected_daemon.support import paths
from unreflected_daemon.support.config import Config
from unreflected_daemon.support.text import inert, listing, plural


def offer_places(projects: Iterable[str], config: Config) -> bool:
    """Whether `logs.also` was changed. Without a terminal, this only says how to change it."""
    found = unnamed_places(projects, config.logs.also)
    if not found:
        return False
    places = listing([f"{glob} ({plural(count, 'file')})" for glob, count in found.items()])
    settings = inert(paths.with_tilde(paths.config_file()))
    print(f"Not counted as logs: the notes in {places}.")
    if not is_interactive():
        print(f"To count them, set this under [logs] in {settings}:")
        print(f"  also = {inert(json.dumps([*config.logs.also, *found], ensure_ascii=False))}")
        return False
    if not ask.confirm("Count such notes as logs, in every project?"):
        return False
    from unreflected_daemon.support.config_edit import save_log_places

    save_log_places(found)
    print(f"Added to `logs.also` in {settings}.")
    return True


def offer_places_below_roots(config: Config, *more: str) -> bool:
    projects = projects_with_usual_places(config.roots, config.exclude)
    return offer_places(dict.fromkeys([*projects, *more]), config)

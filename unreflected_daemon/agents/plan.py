"""Works out what `setup` would change, and changes nothing."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from typing import Literal, NamedTuple

from unreflected_daemon.agents import content
from unreflected_daemon.agents.layout import SettingsHook
from unreflected_daemon.agents.protocol import Agent
from unreflected_daemon.agents.receipt import Receipt
from unreflected_daemon.agents.rivals import find_rivals, text_of
from unreflected_daemon.support import files, json_settings
from unreflected_daemon.support.agent_folders import agent_home
from unreflected_daemon.support.errors import cause
from unreflected_daemon.support.json_settings import Keys
from unreflected_daemon.support.paths import with_tilde

HOOK = "start hook"
_EDITED = "you edited it"

Action = Literal["add", "update", "remove", "unchanged", "absent", "keep", "skip", "fail"]


class Step(NamedTuple):
    action: Action
    label: str
    path: str
    reason: str = ""
    data: bytes | None = None  # the file's new contents; a removal without them deletes it
    shared: list[Keys] | None = None  # for a settings file that gains our hook


def plan_setup(agent: Agent, receipt: Receipt, *, remove: bool) -> list[Step]:
    steps = list(_skills(agent, remove))
    if hook := agent.LAYOUT.start_hook:
        steps.append(_hook(agent, hook, receipt, remove))
    for templates in agent.LAYOUT.plugins:
        plugin = [
            _file(HOOK, _place(agent, path), None if remove else content.plugin(name, agent.NAME))
            for path, name in templates.items()
        ]
        # The files only work together, so one that is the user's holds back the others.
        steps += [step for step in plugin if step.action in ("keep", "skip")] or plugin
    return steps


def _place(agent: Agent, path: str) -> str:
    return os.path.normpath(os.path.join(agent_home(agent.NAME), os.path.expanduser(path)))


def _skills(agent: Agent, remove: bool) -> Iterator[Step]:
    layout, rivals = agent.LAYOUT, {} if remove else find_rivals(agent)
    for name in content.SKILLS:
        folder = _place(agent, f"{layout.skills}/{name}")
        rival = folder if _is_taken(folder) else rivals.get(name)
        wanted = {os.path.join(folder, "SKILL.md"): content.skill(name)}
        if layout.commands:
            wanted[_place(agent, f"{layout.commands}/{name}.md")] = content.command(name)
        for path, text in wanted.items():
            step = _file(layout.call_sign + name, path, None if remove or rival else text)
            yield _giving_way(step, rival) if rival and not remove else step


def _giving_way(step: Step, rival: str) -> Step:
    if step.action not in ("absent", "remove"):
        return step
    action: Action = "skip" if step.action == "absent" else "remove"
    return step._replace(action=action, reason=f"you have your own: {with_tilde(rival)}")


def _is_taken(folder: str) -> bool:
    """Whether a skill's folder is a link, or holds the user's files but no skill."""
    if os.path.islink(folder):
        return True
    try:
        names = [name for name in os.listdir(folder) if not files.is_temporary(name)]
    except OSError:
        return os.path.lexists(folder)
    return bool(names) and "SKILL.md" not in names


def _file(label: str, path: str, wanted: str | None) -> Step:
    if not os.path.lexists(path):
        if wanted is None:
            return Step("absent", label, path)
        return Step("add", label, path, data=wanted.encode())
    text = text_of(path)
    if not content.was_ours(text):
        return Step("skip", label, path, "it is your own")
    if not content.is_unedited(text):
        return Step("keep", label, path, _EDITED)
    if text == wanted:
        return Step("unchanged", label, path)
    if os.path.islink(path) or os.path.islink(os.path.dirname(path)):
        return Step("keep", label, path, "you made it a link")
    if wanted is None:
        return Step("remove", label, path)
    return Step("update", label, path, data=wanted.encode())


def _hook(agent: Agent, hook: SettingsHook, receipt: Receipt, remove: bool) -> Step:
    path = _place(agent, hook.file)
    try:
        return _settings_step(agent.NAME, hook, path, receipt, remove)
    except (OSError, ValueError) as error:
        return Step("fail", HOOK, path, cause(error))


def _settings_step(
    agent: str, hook: SettingsHook, path: str, receipt: Receipt, remove: bool
) -> Step:
    existing = files.read_bytes(path, 16 * files.MB) if os.path.exists(path) else None
    settings = json_settings.parse(existing)
    hooks = settings.get("hooks")
    entries = hooks.get(hook.event) if isinstance(hooks, dict) else None
    ours = list(filter(content.runs_our_hook, entries if isinstance(entries, list) else ()))
    if not all(content.is_unedited_hook(hook, agent, entry) for entry in ours):
        return Step("keep", HOOK, path, _EDITED)
    wanted = content.hook_entry(hook, agent, sys.executable)
    fragment, stale = hook.settings([wanted]), hook.settings(ours)
    if not ours or existing is None:
        if remove:
            return Step("absent", HOOK, path)
        data = json_settings.merge(existing, fragment)
        return Step("add", HOOK, path, "", data, json_settings.shared_keys(settings, fragment))
    if remove:
        # With no record, a format's version is more likely the user's than ours.
        keep = [tuple(keys) for keys in receipt.shared.get(path, [["version"]])]
        data = json_settings.remove(existing, stale, keep)
        is_spent = path in receipt.created and not json_settings.parse(data)
        return Step(
            "remove", HOOK, path, data=None if is_spent and not os.path.islink(path) else data
        )
    if ours == [wanted]:
        return Step("unchanged", HOOK, path)
    data = json_settings.remove(existing, stale, json_settings.shared_keys(settings, stale))
    return Step("update", HOOK, path, data=json_settings.merge(data, fragment))

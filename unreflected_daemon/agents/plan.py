"""Works out what `setup` would change, and changes nothing."""

from __future__ import annotations

import functools
import operator
import os
import sys
from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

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

HOOK, RECALL = "start hook", "recall hook"
_EDITED = "you edited it"

Action = Literal["add", "update", "remove", "unchanged", "absent", "keep", "skip", "fail"]


class Step(NamedTuple):
    action: Action
    label: str
    path: str
    reason: str = ""
    data: bytes | None = None  # the file's new contents; a removal without them deletes it
    shared: list[Keys] | None = None  # for a settings file that gains our hook
    joins: bool = False  # that file has another hook of ours already


class Wish(NamedTuple):
    remove: bool = False
    recall: bool = False  # without it, a recall hook is kept up to date but never added


def plan_setup(agent: Agent, receipt: Receipt, wish: Wish) -> list[Step]:
    remove = wish.remove
    if remove and wish.recall:  # a removal that names the recall hook leaves all else
        parts = (hook for hook in agent.LAYOUT.hooks if hook.recall)
        return [*_hooks(agent, parts, receipt, wish), *_recall_plugin(agent, wish)]
    hooks = list(_hooks(agent, agent.LAYOUT.hooks, receipt, wish))
    has_recall = any(s.label == RECALL and s.action in ("unchanged", "update") for s in hooks)
    if has_recall and not wish.recall:  # it needs all its parts
        hooks = list(_hooks(agent, agent.LAYOUT.hooks, receipt, Wish(recall=True)))
    steps = [*_skills(agent, remove), *hooks]
    for templates in agent.LAYOUT.plugins:
        plugin = [
            _file(HOOK, _place(agent, path), None if remove else content.plugin(name, agent.NAME))
            for path, name in templates.items()
        ]
        # The files only work together, so one that is the user's holds back the others.
        steps += [step for step in plugin if step.action in ("keep", "skip")] or plugin
    return [*steps, *_recall_plugin(agent, wish)]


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


def _recall_plugin(agent: Agent, wish: Wish) -> list[Step]:
    if not agent.LAYOUT.recall_plugin:
        return []
    file, template = agent.LAYOUT.recall_plugin
    path = _place(agent, file)
    is_wanted = not wish.remove and (wish.recall or os.path.lexists(path))
    text = content.plugin(template, agent.NAME, recall=True) if is_wanted else None
    return [_file(RECALL, path, text)]


def _hooks(
    agent: Agent, hooks: Iterable[SettingsHook], receipt: Receipt, wish: Wish
) -> Iterator[Step]:
    """Each step starts from what the steps before it leave in its file."""
    left: dict[str, bytes | None] = {}
    for hook in hooks:
        path, label = _place(agent, hook.file), RECALL if hook.recall else HOOK
        step = Step("absent", label, path)
        try:
            if path not in left:
                left[path] = files.read_bytes(path, 16 * files.MB) if os.path.exists(path) else None
            step = _settings_step(agent.NAME, hook, step, left[path], receipt, wish)
        except (OSError, ValueError) as error:
            if wish.recall or not hook.recall:
                step = step._replace(action="fail", reason=cause(error))
        if step.action in ("add", "update", "remove"):
            left[path] = step.data
        yield step


def _settings_step(
    agent: str, hook: SettingsHook, step: Step, existing: bytes | None, receipt: Receipt, wish: Wish
) -> Step:
    settings, path = json_settings.parse(existing), step.path
    hooks = settings.get("hooks")
    entries = hooks.get(hook.event) if isinstance(hooks, dict) else None
    entries = entries if isinstance(entries, list) else []
    ours = [entry for entry in entries if content.is_entry_of(hook, entry)]
    if not all(content.is_unedited_hook(hook, agent, entry) for entry in ours):
        return step._replace(action="keep", reason=_EDITED)
    wanted = content.hook_entry(hook, agent, sys.executable)
    fragment, stale = hook.settings([wanted]), hook.settings(ours)
    if not ours or existing is None:
        if wish.remove or (hook.recall and not wish.recall):
            return step
        return _adding(step, existing, fragment)
    if wish.remove:
        # With no record, a format's version is more likely the user's than ours.
        keep = [tuple(keys) for keys in receipt.shared.get(path, [["version"]])]
        data = json_settings.remove(existing, stale, keep)
        is_spent = path in receipt.created and not json_settings.parse(data)
        is_deleted = is_spent and not os.path.islink(path)
        return step._replace(action="remove", data=None if is_deleted else data)
    if ours == [wanted]:
        return step._replace(action="unchanged")
    data = json_settings.remove(existing, stale, json_settings.shared_keys(settings, stale))
    return step._replace(action="update", data=json_settings.merge(data, fragment))


def _adding(step: Step, existing: bytes | None, fragment: dict[str, Any]) -> Step:
    """Keys on the way to another hook of ours were recorded when that one was added."""
    settings = json_settings.parse(existing)
    shared = [
        keys
        for keys in json_settings.shared_keys(settings, fragment)
        if not content.runs_our_hook(functools.reduce(operator.getitem, keys, settings))
    ]
    data, joins = json_settings.merge(existing, fragment), content.runs_our_hook(settings)
    return step._replace(action="add", data=data, shared=shared, joins=joins)

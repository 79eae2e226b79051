"""What we install. Each file ends in a checksum of itself, which shows that it is still ours.

Because the proof is in the file, it holds after a crash, an upgrade or a move to another machine.
"""

from __future__ import annotations

import hashlib
import json
import re
import shlex
import sys
from importlib import resources
from typing import Any

from unreflected_daemon import __version__
from unreflected_daemon.agents import claude
from unreflected_daemon.agents.layout import SettingsHook

SKILLS = ("log", "reflect-logs", "reflection", "reflect-by-history")
_HOOK_SECONDS = 5
_SEAL = "unreflected setup updates and removes this file until you edit it. Checksum:"
_SEALED = re.compile(rf"(.*)\n(?:<!--|//) {re.escape(_SEAL)} (\w+)(?: -->)?\s*", re.DOTALL)
# Even once we are uninstalled, a session must start without an error.
_SILENCED = " 2>/dev/null || true"


def _template(name: str) -> str:
    return (resources.files("unreflected_daemon.agents") / "templates" / name).read_text("utf-8")


def _checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def seal(text: str, comment: str = "<!-- {} -->") -> str:
    return f"{text}\n{comment.format(f'{_SEAL} {_checksum(text)}')}\n"


def is_unedited(text: str) -> bool:
    """Whether this release or any other wrote exactly this. Line ends must be LF."""
    match = _SEALED.fullmatch(text)
    return match is not None and _checksum(match[1]) == match[2]


def was_ours(text: str) -> bool:
    return _SEAL in text


def skill(name: str) -> str:
    return seal(_template(f"{name}.md"))


def command(name: str) -> str:
    """A command takes its name from its file."""
    return seal(_template(f"{name}.md").replace(f"name: {name}\n", "", 1) + "\n$ARGUMENTS\n")


def plugin(template: str, agent: str, *, recall: bool = False) -> str:
    arguments = json.dumps(_hook_arguments(sys.executable, agent, recall))
    return seal(_template(template).replace("HOOK_COMMAND", arguments), "// {}")


def _hook_arguments(python: str | None, agent: str, recall: bool) -> list[str]:
    # -P: the hook runs in a project, whose own json.py must not be imported.
    program = [python, "-P", "-m", "unreflected_daemon.cli"] if python else ["unreflected"]
    return [*program, "hook", agent, *["--recall"] * recall]


def hook_entry(hook: SettingsHook, agent: str, python: str | None) -> dict[str, Any]:
    """Without `python`, we are looked up on the PATH."""
    words = _hook_arguments(python, agent, hook.recall)
    return hook.entry(shlex.join(words) + _SILENCED, _HOOK_SECONDS)


def runs_our_hook(entry: object) -> bool:
    return re.search(r"unreflected(?:_daemon\.cli)?\W{1,4}hook\b", json.dumps(entry)) is not None


def is_entry_of(hook: SettingsHook, entry: object) -> bool:
    return runs_our_hook(entry) and ("--recall" in json.dumps(entry)) == hook.recall


def is_unedited_hook(hook: SettingsHook, agent: str, entry: Any) -> bool:
    """Whether it is what we would write, for this Python or for one that we ran from before."""
    try:
        line = hook.command_in(entry)
        return isinstance(line, str) and entry == hook_entry(hook, agent, shlex.split(line)[0])
    except (LookupError, TypeError, ValueError):
        return False


def claude_plugin() -> dict[str, str]:
    """The files of `packaging/plugin`, apart from its README."""
    about = {
        "name": "unreflected",
        "description": "Log sessions, find what keeps going wrong, and see the backlog at start.",
    }
    maker = {"name": "unreflected"}
    hook = claude.START_HOOK
    documents = {
        ".claude-plugin/plugin.json": about
        | {"version": __version__, "author": maker, "license": "MIT"},
        ".claude-plugin/marketplace.json": about
        | {"owner": maker, "plugins": [about | {"source": "./"}]},
        "hooks/hooks.json": hook.settings([hook_entry(hook, claude.NAME, None)]),
    }
    return {
        **{path: json.dumps(document, indent=2) + "\n" for path, document in documents.items()},
        **{f"skills/{name}/SKILL.md": _template(f"{name}.md") for name in SKILLS},
    }

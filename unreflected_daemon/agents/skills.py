"""Skills and commands, in the form that the agents share."""

from __future__ import annotations

import json
import os

from unreflected_daemon.agents.changes import Change
from unreflected_daemon.agents.drafts import Procedure

_NOT_TEXT_IN_YAML = ("yes", "no", "on", "off", "true", "false", "null")


def _body(draft: Procedure) -> str:
    body = "".join(f"{number}. {step}\n" for number, step in enumerate(draft.steps, 1))
    body += "\nIf a step fails, stop and report what it printed.\n"
    body = draft.body or body
    return body.replace("!`", "! `")  # Agents run what follows those two as a shell command.


def _description(draft: Procedure) -> str:
    return f"description: {json.dumps(draft.description, ensure_ascii=False)}\n"


def skill(folder: str, draft: Procedure) -> Change:
    is_plain = draft.name[0].isalpha() and draft.name not in _NOT_TEXT_IN_YAML
    name = draft.name if is_plain else json.dumps(draft.name)
    text = f"---\nname: {name}\n{_description(draft)}---\n\n{_body(draft)}"
    path = os.path.join(folder, "skills", draft.name, "SKILL.md")
    return Change(path=path, section=None, draft=text, action="create")


def command(folder: str, draft: Procedure, described: bool = True) -> Change:
    front = f"---\n{_description(draft)}---\n\n" if described else ""
    path = os.path.join(folder, "commands", f"{draft.name}.md")
    return Change(path=path, section=None, draft=front + _body(draft), action="create")

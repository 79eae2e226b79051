"""Skills and commands, in the form and place that each agent expects."""

from __future__ import annotations

import json
import os
import re

from unreflected_daemon.agents.changes import Artifact, Change, Fix
from unreflected_daemon.agents.drafts import Procedure
from unreflected_daemon.agents.workspace import Workspace


def _can_be_command(agent: str, body: str) -> bool:
    """Codex has no commands of a project's own. In OpenCode's, `@path` attaches that file."""
    return agent != "codex" and not (agent == "opencode" and re.search(r"(?<![\w`])@", body))


def procedure_fix(workspace: Workspace, plan: Procedure) -> Fix:
    description = f"description: {json.dumps(plan.description, ensure_ascii=False)}\n"
    body = "".join(f"{number}. {step}\n" for number, step in enumerate(plan.steps, 1))
    body += "\nIf a step fails, stop and report what it printed.\n"
    body = body.replace("!`", "! `")  # Agents run what follows those two as a shell command.
    artifact: Artifact
    if plan.command and _can_be_command(workspace.agent, body):
        artifact, path = "command", workspace.agent_path("commands", f"{plan.name}.md")
        draft = body if workspace.agent == "cursor" else f"---\n{description}---\n\n{body}"
    else:
        folder = workspace.agent_path("skills")
        if workspace.agent == "codex" and not workspace.user_level:
            folder = workspace.path(".agents", "skills")
        artifact, path = "skill", os.path.join(folder, plan.name, "SKILL.md")
        draft = f"---\nname: {json.dumps(plan.name)}\n{description}---\n\n{body}"
        if plan.name[0].isalpha() and plan.name not in ("yes", "no", "on", "off", "null"):
            draft = draft.replace(json.dumps(plan.name), plan.name, 1)
    change = Change(path=path, section=None, draft=draft, action="create")
    why = plan.why
    if workspace.agent == "codex":  # It calls a skill by another sign.
        why = why.replace(f"`/{plan.name}`", f"`${plan.name}`")
    return Fix(artifact=artifact, changes=(change,), why=why, user_level=workspace.user_level)

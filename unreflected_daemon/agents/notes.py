"""Where a sentence for the agent belongs: which instruction file, and which of its sections."""

from __future__ import annotations

import json
import os
import re
from typing import NamedTuple

from unreflected_daemon.agents.changes import Change, Fix
from unreflected_daemon.agents.workspace import Workspace
from unreflected_daemon.support.quoting import slug
from unreflected_daemon.support.words import stems

DEFAULT_SECTION = "Lessons from past sessions"
_GENERAL = stems(
    "rules conventions guidelines gotchas pitfalls notes lessons past sessions core project"
)
_USER_FILES = {"claude": "CLAUDE.md", "codex": "AGENTS.md", "opencode": "AGENTS.md"}


class _Section(NamedTuple):
    level: int
    title: str
    lines: list[str]


def _sections(text: str) -> list[_Section]:
    from unreflected_daemon.support import markdown

    lines = markdown.line_texts(text)
    sections: list[_Section] = []
    for block in markdown.blocks(text):
        if block.kind == "heading":
            sections.append(_Section(block.level, block.text, []))
        elif sections:
            sections[-1].lines.extend(line.strip() for line in lines[block.start : block.end])
    return sections


def _best_section(text: str, topic: str, draft: str) -> _Section | None:
    """The section whose title fits the topic, or whose body speaks of the same commands."""
    wanted, spans = stems(topic), set(re.findall(r"`([^`]+)`", draft))
    sections = _sections(text)
    if len(sections) > 1 and [section.level for section in sections].count(1) == 1:
        sections = [section for section in sections if section.level > 1]  # not the file's title

    def score(section: _Section) -> int:
        title, body = stems(section.title), "\n".join(section.lines)
        return (
            3 * len(title & wanted)
            + 2 * any(span in body for span in spans)
            + (bool(title) and title <= _GENERAL)
        )

    best = max(sections, key=score, default=None)
    return best if best and score(best) else None


def _append(workspace: Workspace, path: str, text: str, topic: str) -> Change:
    document = workspace.instruction(path)
    section = _best_section(document.text, topic, text) if document else None
    last = section.lines[-1] if section and section.lines else None
    return Change(
        path=path,
        section=section.title if section else DEFAULT_SECTION,
        draft=f"- {text}",
        action="append",
        after=None if last is None or last.startswith(("```", "~~~")) else last,
    )


def _shared_file(workspace: Workspace) -> str | None:
    """The existing file that this agent reads."""
    if workspace.agent == "codex" and "AGENTS.override.md" in workspace.names:
        return workspace.path("AGENTS.override.md")
    claude = workspace.instruction(workspace.path("CLAUDE.md"))
    agents = workspace.instruction(workspace.path("AGENTS.md"))
    if workspace.agent == "claude":
        claude = claude or workspace.instruction(workspace.path(".claude", "CLAUDE.md"))
        only_imports = claude and agents and "@AGENTS.md" in claude.text and len(claude.text) < 200
        chosen = agents if only_imports else claude or agents
    else:
        chosen = agents or (None if workspace.agent == "codex" else claude)
    return chosen.path if chosen else None


def _rule_file(workspace: Workspace, name: str, text: str, globs: tuple[str, ...]) -> Change:
    if workspace.agent == "cursor":
        scope = f"globs: {','.join(globs)}\n" if globs else ""
        front = f"description: {name}\n{scope}alwaysApply: {json.dumps(not globs)}\n"
        path = workspace.agent_path("rules", f"{name}.mdc")
    else:
        front = "paths:\n" + "".join(f"  - {json.dumps(glob)}\n" for glob in globs)
        path = workspace.agent_path("rules", f"{name}.md")
    if any(each.path == path for each in workspace.installed):
        return Change(path=path, section=None, draft=f"- {text}", action="append")
    return Change(path=path, section=None, draft=f"---\n{front}---\n\n- {text}\n", action="create")


def _user_fix(workspace: Workspace, text: str, topic: str, why: str) -> Fix:
    if name := _USER_FILES.get(workspace.agent):
        change = _append(workspace, os.path.join(workspace.agent_home, name), text, topic)
    else:  # Cursor keeps user rules in its settings, not in a file.
        place = "Cursor Settings, Rules, User Rules"
        change = Change(path=workspace.agent_home, section=place, draft=text, action="manual")
    return Fix(artifact="docs", changes=(change,), why=why, user_level=True)


def note_fix(
    workspace: Workspace,
    text: str,
    topic: str,
    why: str,
    personal: bool = False,
    globs: tuple[str, ...] = (),
) -> Fix:
    """Never creates a file whose presence would stop an agent from reading another one."""
    if workspace.user_level:
        return _user_fix(workspace, text, topic, why)
    has_claude, has_agents = ("CLAUDE.md" in workspace.names), ("AGENTS.md" in workspace.names)
    if personal:
        why += " It is true of this machine only, so it goes into a personal file."
        hides_agents = has_agents and not has_claude and "CLAUDE.local.md" not in workspace.names
        if workspace.agent != "claude" or hides_agents:
            return _user_fix(workspace, text, topic, why)
        change = _append(workspace, workspace.path("CLAUDE.local.md"), text, topic)
        return Fix(artifact="docs", changes=(change,), why=why)
    path = _shared_file(workspace)
    scoped = globs and workspace.agent in ("claude", "cursor")
    if scoped or (path is None and workspace.agent == "cursor"):
        name = slug(" ".join(topic.split()[:2])) or "lessons"
        return Fix(artifact="rule", changes=(_rule_file(workspace, name, text, globs),), why=why)
    if path is None and has_claude and workspace.agent == "codex":
        why += (
            " Codex reads only `AGENTS.md`, but creating that file hides `CLAUDE.md` from OpenCode"
            " 1, so that step is left to you."
        )
        path = workspace.path("AGENTS.md")
        change = Change(path=path, section=None, draft=f"- {text}", action="manual")
        return Fix(artifact="docs", changes=(change,), why=why)
    if workspace.agent == "opencode" and path == workspace.path("CLAUDE.md"):
        why += " OpenCode 2 reads only `AGENTS.md`: for it, also run `ln -s CLAUDE.md AGENTS.md`."
    path = path or workspace.path("CLAUDE.md" if workspace.agent == "claude" else "AGENTS.md")
    return Fix(artifact="docs", changes=(_append(workspace, path, text, topic),), why=why)

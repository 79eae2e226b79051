"""OpenCode 1 and 2. Where they differ in what they load, this follows 1."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from unreflected_daemon.agents import refusing, skills
from unreflected_daemon.agents.changes import Change
from unreflected_daemon.agents.disk import Disk, Source, first_of, hidden, in_subfolders
from unreflected_daemon.agents.drafts import Procedure
from unreflected_daemon.agents.headless import Launch, Restraints
from unreflected_daemon.agents.layout import Layout
from unreflected_daemon.agents.workspace import Workspace
from unreflected_daemon.support.agent_folders import agent_home

NAME = "opencode"
TITLE = "OpenCode"
NOTE_FILES: tuple[str, ...] = ("AGENTS.md", "CLAUDE.md")
NEW_FILES: tuple[str, ...] = ("AGENTS.md",)
USER_FILES: tuple[str, ...] = ("AGENTS.md",)
PERSONAL_FILE = ""
LOADS_BELOW = True
NOTE_CAVEATS = {
    "CLAUDE.md": "OpenCode 2 reads only `AGENTS.md`: for it, also run `ln -s CLAUDE.md AGENTS.md`."
}
HOOK_CAVEAT = ""
USER_HOOK_CAVEAT = ""
SKILL_FOLDERS: tuple[str, ...] = (".claude", ".agents")
LAYOUT = Layout(
    plugins=(
        {f"plugins/unreflected/{name}": f"opencode-{name}" for name in ("tui.ts", "index.ts")},
        # OpenCode 1 looks in no folder below `plugins`, and has another API.
        {"plugins/unreflected-v1.js": "opencode-v1.js"},
    ),
    recall_plugin=("plugins/unreflected-recall.js", "opencode-recall.js"),
    commands="commands",
    command_settings=("opencode.json", "opencode.jsonc"),
)
HEADLESS: tuple[str, ...] = ("opencode", "run")

_SETTINGS = ("opencode.json", "opencode.jsonc")
_ATTACHMENT = re.compile(r"(?<![\w`])@")
_INLINE_SETTINGS = "OPENCODE_CONFIG_CONTENT"
_DENY_ALL = {"permission": {"*": "deny"}}
_BARE_AGENT = {"mode": "primary", "prompt": "Answer in text. You have no tools.", **_DENY_ALL}
_GUARD = """\
// Refuses a shell command that is known to go wrong here, and says what to do instead.
const PATTERN = new RegExp({pattern});
const MESSAGE = {message};
// What only looks like a command: here-documents, and then quoted text and comments.
const DOCUMENT = new RegExp({document}, "g");
const TEXT = new RegExp({text}, "g");

function guard(tool, input) {{
  if (tool !== "shell" && tool !== "bash") return;
  const line = String(input?.command ?? "").replace(DOCUMENT, "$2").replaceAll("\\\\\\n", " ");
  if (PATTERN.test(line.replace(TEXT, (_, quote, word) => word || "_"))) throw new Error(MESSAGE);
}}

// OpenCode 2 calls setup, and OpenCode 1 calls server.
export default {{
  id: {name},
  async setup(context) {{
    await context.tool.hook("execute.before", async (event) => guard(event.tool, event.input));
  }},
  async server() {{
    return {{ "tool.execute.before": async (call, output) => guard(call.tool, output.args) }};
  }},
}};
"""


def instructions(disk: Disk) -> Iterator[Source]:
    users = disk.present([agent_home(NAME)], *USER_FILES)
    yield from first_of(users + disk.present([agent_home("claude")], "CLAUDE.md"), TITLE)
    own, claudes = (disk.present(reversed(disk.in_repository), name) for name in NOTE_FILES)
    yield from map(Source, own or claudes)
    if own:
        yield from hidden(claudes, own[0], TITLE)
    for settings in disk.present([agent_home(NAME), *disk.in_repository], *_SETTINGS):
        for pattern in _listed(disk.text(settings)):
            yield from map(Source, disk.find(disk.project or agent_home(NAME), pattern))
    yield from in_subfolders(disk, TITLE, "AGENTS.md")


def _listed(settings: str) -> list[str]:
    """The further files that its settings name, as globs. They are JSON with comments."""
    listed = re.search(r'^(?! *//).*"instructions"\s*:\s*\[([^\]]*)', settings, re.M)
    return list(map(os.path.expanduser, re.findall(r'"([^"\0]+)"', listed[1]))) if listed else []


def rule(name: str, globs: tuple[str, ...]) -> tuple[str, str] | None:
    return None


def procedure(workspace: Workspace, draft: Procedure) -> tuple[Change, str]:
    """In a command, though not in a skill, `@path` would attach that file."""
    is_command = draft.command and not _ATTACHMENT.search("\n".join(draft.steps))
    make = skills.command if is_command else skills.skill
    return make(workspace.agent_path(), draft), f"/{draft.name}"


def guard(workspace: Workspace, name: str, pattern: str, message: str) -> tuple[Change, ...]:
    values = {"name": name, "pattern": pattern, "message": message}
    values |= {"document": refusing.DOCUMENT, "text": refusing.TEXT}
    source = _GUARD.format_map({key: json.dumps(value) for key, value in values.items()})
    path = workspace.agent_path("plugins", f"{name}.js")
    return (Change(path=path, section=None, draft=source, action="create"),)


def check(workspace: Workspace, name: str, command: str) -> tuple[Change, ...]:
    return ()


def restraints(launch: Launch) -> Restraints:
    """An agent of our own, since the permissions of the user's would outrank any general ones."""
    # Without a title, it would send the prompt a second time to get one.
    options: list[tuple[str, ...]] = [("--agent", "unreflected"), ("--title", "unreflected-logs")]
    if not launch.query("--version").startswith("1."):
        options.append(("--standalone",))  # the background service would ignore our settings
    theirs = launch.environment.get(_INLINE_SETTINGS) or "{}"
    settings = msgspec.json.decode(theirs, type=dict[str, Any]) | _DENY_ALL
    settings["agent"] = {**settings.get("agent", {}), "unreflected": _BARE_AGENT}
    settings["share"] = "disabled"
    return Restraints(launch.lacking(*options), {_INLINE_SETTINGS: json.dumps(settings)})

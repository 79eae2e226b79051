"""Every agent's tools and their arguments, under common names."""

from __future__ import annotations

import functools
import re
from collections.abc import Mapping

from unreflected_daemon.sessions.excerpt import GAP, opening
from unreflected_daemon.sessions.model import ToolCall, ToolKind
from unreflected_daemon.support.shell import commands_of

_NAMES: dict[ToolKind, str] = {
    "shell": "bash shell powershell shellcommand execcommand localshell runterminalcmd "
    "runterminalcommand",
    "read": "read readfile notebookread viewimage",
    "edit": "edit multiedit notebookedit editnotebook editfile strreplace searchreplace "
    "applypatch patch delete deletefile",
    "write": "write writefile createfile",
    "search": "grep glob ls list listdir codebasesearch semanticsearch grepsearch filesearch "
    "globfilesearch ripgrep ripgreprawsearch rg",
    "web": "webfetch websearch codesearch",
    "agent": "task agent subagent spawnagent",
    "skill": "skill slashcommand",
    "plan": "todowrite todoread updateplan createplan enterplanmode exitplanmode taskcreate "
    "taskupdate taskget tasklist",
    "other": "askuserquestion askquestion question requestuserinput toolsearch sendmessage "
    "taskoutput taskstop bashoutput killshell killbash monitor structuredoutput enterworktree "
    "exitworktree schedulewakeup lsp readlints exec execute wait writestdin waitagent closeagent "
    "listagents sendinput followuptask invalid",
}
_KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split()}
_PATHS: tuple[str, ...] = ("file_path", "filePath", "path", "target_file", "targetFile")
_PATHS += ("notebook_path", "relativeWorkspacePath", "target_directory", "relative_workspace_path")
_TARGETS: dict[ToolKind, tuple[str, ...]] = {
    "shell": ("command", "cmd"),
    "read": _PATHS,
    "edit": _PATHS,
    "write": _PATHS,
    "search": ("pattern", "query", "glob_pattern", "globPattern", *_PATHS),
    "web": ("url", "query", "search_term", "searchTerm"),
    "agent": ("description", "subagent_type", "message"),
    "skill": ("skill", "name", "command", "id"),
    "plan": ("subject",),
}
_ANY_TARGET = ("command", "url", "query", "bash_id", *_PATHS)
_UNSANDBOXED = ("dangerouslyDisableSandbox", "with_escalated_permissions")
_NEW = ("new_string", "newString", "new_source", "code_edit")
# For each kind: our name for an input, the agents' names for it, and how much is kept.
_INPUTS: dict[ToolKind, tuple[tuple[str, tuple[str, ...], int], ...]] = {
    "shell": (("cwd", ("workdir", "cwd", "working_directory", "workingDirectory"), 500),),
    "edit": (("old", ("old_string", "oldString"), 200), ("new", _NEW, 200)),
    "write": (("new", ("content", "contents"), 400),),
    "search": (("path", _PATHS, 300), ("glob", ("glob", "include"), 100)),
    "agent": (("prompt", ("prompt", "message"), 300), ("type", ("subagent_type", "agent"), 100)),
    "skill": (("args", ("args",), 200),),
}
COMMAND_LIMIT, _TARGET_LIMIT = 50_000, 500
_LONG_WORD, _MOST_PARSED = 1000, 20 * COMMAND_LIMIT


@functools.lru_cache(maxsize=256)
def kind_of(name: str) -> ToolKind | None:
    """None for a tool that we do not know."""
    if name.startswith("mcp"):
        return "mcp"
    return _KINDS.get(name.lower().removesuffix("_v2").replace("_", ""))


def _first(arguments: Mapping[str, object], keys: tuple[str, ...]) -> str:
    for key in keys:
        value = arguments.get(key)
        if value and type(value) is str:
            return value
    return ""


def _command_line(words: list[object]) -> str:
    import shlex

    if words[1:-1] in (["-c"], ["-lc"], ["-Command"], ["-NoProfile", "-Command"]):
        return str(words[-1])
    return shlex.join(map(str, words))


def _outline(line: str) -> str:
    """A line too long to keep, as its simple commands without here-documents or long words."""
    kept = ""
    for command in commands_of(line[:_MOST_PARSED]):
        words = (word if len(word) <= _LONG_WORD else f"'{GAP}'" for word in command.words)
        following = f" {command.follows} {' '.join(words)}"
        if len(kept) + len(following) > COMMAND_LIMIT:
            break
        kept += following
    return kept.lstrip()


def _from_patch(patch: str) -> dict[str, object]:
    """The first file of a patch, as the arguments of an edit."""
    header = re.search(r"\*\*\* (?:Add|Update|Delete) File: (.+)", patch)
    if header is None:
        return {}
    lines = patch[header.end() : header.end() + 4000].partition("\n*** ")[0].split("\n")
    return {
        "path": header[1].strip(),
        "old_string": "\n".join(line[1:] for line in lines if line[:1] in (" ", "-")),
        "new_string": "\n".join(line[1:] for line in lines if line[:1] in (" ", "+")),
    }


def _manner(kind: ToolKind, arguments: Mapping[str, object]) -> dict[str, str]:
    """Whether a command asked to leave the sandbox, and which lines of a file were read."""
    if kind == "shell":
        asks = arguments.get("sandbox_permissions") == "require_escalated"
        return {"unsandboxed": "yes"} if asks or any(map(arguments.get, _UNSANDBOXED)) else {}
    if kind == "read" and (arguments.get("offset") or arguments.get("limit")):
        return {"range": f"{arguments.get('offset') or 0}+{arguments.get('limit') or ''}"[:40]}
    return {}


@functools.lru_cache(maxsize=256)
def _named(target: str) -> str:
    """Cached, for a session names the same few files again and again."""
    return opening(target, _TARGET_LIMIT)


def describe(name: str, given: object) -> ToolCall:
    """A call that has no result yet. `given` is its arguments, or the one text it takes."""
    kind = kind_of(name) or "other"
    keys = _TARGETS.get(kind, _ANY_TARGET)
    arguments: Mapping[str, object] = given if isinstance(given, dict) else {keys[0]: given}
    if kind == "edit":
        patch = (
            given if isinstance(given, str) else _first(arguments, ("patchText", "patch", "input"))
        )
        edits = arguments.get("edits")
        if patch:
            arguments = _from_patch(patch) or arguments
        elif isinstance(edits, list) and edits and isinstance(edits[0], dict):
            arguments = {**arguments, **edits[0]}
    target = _first(arguments, keys)
    if not target and isinstance(words := arguments.get("command"), list):
        target = _command_line(words)
    if kind == "skill":
        target = target.lstrip("/").partition(" ")[0]
    inputs = {
        ours: opening(value, limit)
        for ours, theirs, limit in _INPUTS.get(kind, ())
        if (value := _first(arguments, theirs))
    } | _manner(kind, arguments)
    if kind == "shell" and len(target) > COMMAND_LIMIT:
        target = _outline(target)
    target = opening(target, COMMAND_LIMIT) if kind == "shell" else _named(target[:_LONG_WORD])
    return ToolCall(name=name[:200], kind=kind, target=target, inputs=inputs, outcome="unknown")

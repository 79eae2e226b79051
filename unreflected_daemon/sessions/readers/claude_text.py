"""Claude Code's own wording: what the harness wrote, and what it says about a call."""

from __future__ import annotations

import re

from unreflected_daemon.sessions import excerpt, outcomes
from unreflected_daemon.sessions.builder import Builder
from unreflected_daemon.sessions.model import ToolCall
from unreflected_daemon.sessions.readers.base import as_dict, as_text

INTERRUPTED = "[Request interrupted by user"
PLAN = "Implement the following plan:"
FROM_TEAMMATE = "<teammate-message"
HOOK_FEEDBACK = ("Operation stopped by hook:", "Stop hook feedback:")
# A message that the harness makes opens with a tag of its own, such as `<task-notification>`.
_HARNESS_TAG = r"<(?!command-|bash-input>)([a-z]+(?:-[a-z]+)+)[ >]"
_OWN_TAGS = ("local-command-", "bash-", "task-", "agent-", "teammate-", "cross-session-", "user-")
_HARNESS = (
    "<tick>",
    "[SYSTEM NOTIFICATION",
    "Another Claude session sent a message",
    '{"task_id"',
    "Tool loaded.",
    "Caveat: The messages below",
    "This session is being continued from a previous",
    "[Image: source:",
    "Base directory for this skill:",
)
UNKNOWN_COMMAND = ("Unknown slash command:", "Unknown skill:")
_ASIDES = r"(?s)<(ide_opened_file|ide_selection|ide_diagnostics|system-reminder)>.*?(?:</\1>|\Z)"
_REFUSED = ("The user doesn't want to", "User rejected", "Tool use was rejected")
_DENIED = (
    r"Permission (?:to use|for this (?:action|tool))|Claude requested permissions"
    r"|This (?:Bash )?command (?:requires approval|contains multiple operations)"
    r"|[^\n]{0,300}(?:requires? (?:manual |explicit )?approval|was blocked\. For security)"
)
_CANCELLED = ("Sibling tool call errored", "Cancelled: parallel", INTERRUPTED, "Interrupted by")
_STOPPED = "this call was stopped while running"  # Esc, worded as a correction to a refusal
_NO_REASON = "The user wants to clarify"
_REASON = r"(?s)(?:the user said|reason for the rejection):\s*(.*?)(?:\n\nNote: The user's|\Z)"
_HOOK_BLOCK = r"(?s)(\w+(?::\S+)?) (?:hook (?:blocking )?error|operation blocked by hook):\s*(.*)"
_HOOK_NOTE = r"(?s)(\w+(?::\S+)?) \[(.+?)\] (completed|failed)[^:]*:?\s*(.*)"


def without_asides(text: str) -> str:
    return (re.sub(_ASIDES, "", text) if "<" in text else text).strip()


def is_harness(text: str) -> bool:
    if tag := re.match(_HARNESS_TAG, text):
        # Markup that a person pasted comes with a request after it.
        return tag[1].startswith(_OWN_TAGS) or text.endswith(f"</{tag[1]}>")
    return not text or text.startswith(_HARNESS)


def is_persons(origin: object) -> bool:
    """Newer builds say who wrote a message: a `peer`, a `task-notification`, a `human`."""
    return as_text(as_dict(origin).get("kind")) in ("", "human")


def tagged(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def hook_failed(builder: Builder, name: str, message: str) -> None:
    """A hook's message opens with its command in brackets, which names it better than its event."""
    named = re.match(r"(?s)[^\w\[]*\[(.+?)\]:\s*(.*)", message)
    builder.primitive("hook", *(named.groups() if named else (name, message)))


def note_hook(builder: Builder, text: str) -> None:
    """Older builds report each hook in a line of coloured text."""
    if note := re.match(_HOOK_NOTE, excerpt.plain(text)):
        if note[3] == "failed":
            builder.primitive("hook", note[2], note[4] or note[0])
        else:
            builder.uses("hook", note[2])


def settle(builder: Builder, call: ToolCall, text: str, failed: bool | None) -> None:
    text = builder.without_hints(text)
    if "<system-reminder>" in text:
        text = without_asides(text)
    if text.startswith("<persisted-output>"):
        text = text.partition("Preview")[2].partition("\n")[2] or text
        preview, _, rest = text.partition("</persisted-output>")
        text = preview.rstrip().removesuffix("\n...") + rest
    if failed is False:
        outcomes.settle(call, text, False)
        return
    if text.startswith("<tool_use_error>"):
        text, failed = text[len("<tool_use_error>") :].removesuffix("</tool_use_error>"), True
    if code := re.match(r"(?:Error: )?Exit code (-?\d{1,9})\n?", text):
        call.exit_code = int(code[1])
        text, failed = text[code.end() :], call.exit_code != 0
    if text.startswith(_CANCELLED) or (text.startswith(_REFUSED) and _STOPPED in text):
        outcomes.refuse(call, text, cancelled=True)
    elif text.startswith(_REFUSED) or (failed and not code and re.match(_DENIED, text)):
        outcomes.refuse(call, text, by_policy=not text.startswith(_REFUSED))
        if (reason := re.search(_REASON, text)) and not reason[1].startswith(_NO_REASON):
            builder.prompt(reason[1], "rejection")
    else:
        blocked = re.match(_HOOK_BLOCK, text)
        outcomes.settle(call, text, True if blocked else failed)
        if blocked:
            hook_failed(builder, blocked[1], blocked[2])
        elif call.kind == "skill" and call.failed:
            builder.skill_failed(call)

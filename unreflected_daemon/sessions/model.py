"""The one session model. Every agent's records become these, and nothing above sees the records.

These types are also the stored digest format: a field may be added with a default, but never
renamed or removed without a migration. All text is redacted. Times are seconds since the epoch,
and any figure that the source does not record is `None`.
"""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

Agent = Literal["claude", "cursor", "opencode", "codex", "madz"]
AGENT_NAMES: dict[Agent, str] = {
    "claude": "Claude Code",
    "cursor": "Cursor",
    "opencode": "OpenCode",
    "codex": "Codex",
    "madz": "madz",
}
ToolKind = Literal[
    "shell", "read", "edit", "write", "search", "web", "agent", "skill", "plan", "mcp", "other"
]
# `masked` failed behind a pipe or `|| true`; `unknown` has no recorded result.
Outcome = Literal["ok", "failed", "masked", "rejected", "cancelled", "unknown"]

# Opens every prompt that we send to a model, so that the call is never read back as a session.
MODEL_CALL_MARK = "[unreflected model call]"
MODEL_CALL_TITLE = "unreflected-logs"


class Item(Struct, kw_only=True, omit_defaults=True, tag_field="t", gc=False):
    """What every event has: its time and its place."""

    at: float | None = None
    source: int = 0  # index into `Session.sources`
    line: int | None = None  # from 1, or a database's row id
    subagent: bool = False


class Prompt(Item, tag="prompt", kw_only=True):
    """What the person typed; never the harness's text.

    `queued` was typed in mid-turn, `rejection` is the reason given for refusing a call, `command`
    is a slash command with its arguments, and `shell` is a command that the person ran directly.
    """

    text: str
    via: Literal["typed", "queued", "rejection", "command", "shell"] = "typed"


class Reply(Item, tag="reply", kw_only=True):
    """What the agent said: of a long reply, its opening and its last words."""

    text: str


class ToolCall(Item, tag="call", kw_only=True):
    name: str  # the agent's own name for the tool
    kind: ToolKind = "other"
    # What it acted on: the command line, file path, search pattern, URL or skill name.
    target: str = ""
    # Other inputs, cut short. `old` and `new` are an edit's texts; `path` is where a search ran;
    # `cwd` is where a command ran, if not in the session's folder; `unsandboxed` is "yes" if it
    # asked to leave the sandbox; `range` is a partial read's offset and limit, as in "120+80".
    inputs: dict[str, str] = {}
    outcome: Outcome = "ok"
    by_policy: bool = False  # it was `rejected` by a rule or a sandbox, and not by the person
    exit_code: int | None = None
    # Whole lines of the result, in order: generous for a failure, a few for a successful command.
    output: str = ""
    result_line: int | None = None
    seconds: float | None = None
    tokens: int | None = None  # its share of the output tokens of the reply that made it
    # What the model read to make this call, and how much of that came from its cache. Of the calls
    # of one reply only the first has them, so that a sum counts each reading once.
    context: int | None = None
    cached: int | None = None

    @property
    def failed(self) -> bool:
        return self.outcome in ("failed", "masked")

    @property
    def refused_by_user(self) -> bool:
        return self.outcome == "rejected" and not self.by_policy


class Interrupt(Item, tag="interrupt", kw_only=True):
    """The person stopped the agent. A rejected call is not also an interrupt."""


class Primitive(Item, tag="primitive", kw_only=True):
    """A skill, slash command, rule or hook that was used, with its error if it failed."""

    kind: Literal["skill", "command", "rule", "hook"]
    name: str
    error: str | None = None


Event = Prompt | Reply | ToolCall | Interrupt | Primitive


class Tokens(Struct, omit_defaults=True, frozen=True):
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0


class Session(Struct, kw_only=True, omit_defaults=True):
    id: str
    agent: Agent
    project: str | None = None  # the main folder, also for a session in a subfolder or worktree
    cwd: str | None = None
    branch: str | None = None  # the one it began on
    title: str = ""
    task: str = ""  # the first request, even if a harness or an automation wrote it
    started_at: float | None = None
    ended_at: float | None = None
    automated: bool = False
    sources: list[str] = []
    events: list[Event] = []  # in order; a subagent's follow the call that started it
    tokens: Tokens | None = None
    offered: list[str] = []  # skills that the harness listed as available

    @property
    def prompts(self) -> list[Prompt]:
        return [event for event in self.events if type(event) is Prompt]

    @property
    def calls(self) -> list[ToolCall]:
        return [event for event in self.events if type(event) is ToolCall]

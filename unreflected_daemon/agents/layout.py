"""How an agent says where `setup` puts things. Paths are relative to the agent's own folder."""

from __future__ import annotations

from typing import Any, NamedTuple


class SettingsHook(NamedTuple):
    """A command that the agent runs at an event, listed in a JSON file that the user shares."""

    file: str
    event: str
    matcher: str | None = None  # with one, the command is nested in a group; without, it is bare
    version: int | None = None  # of the file's format, if the file must state one
    recall: bool = False  # it gives known cures, and is installed only when asked for

    def entry(self, command: str, seconds: int) -> dict[str, Any]:
        """One item of the event's list."""
        hook = {"command": command, "timeout": seconds}
        if self.matcher is None:
            return hook
        return {"matcher": self.matcher, "hooks": [{"type": "command", **hook}]}

    def command_in(self, entry: Any) -> object:
        """Raises `LookupError` or `TypeError` if the entry has another shape."""
        return (entry if self.matcher is None else entry["hooks"][0])["command"]

    def settings(self, entries: list[Any]) -> dict[str, Any]:
        hooks = {"hooks": {self.event: entries}}
        return hooks if self.version is None else {"version": self.version, **hooks}


class Layout(NamedTuple):
    hooks: tuple[SettingsHook, ...] = ()
    # Instead of those. Each plugin is the files that work only together, and the template of each.
    plugins: tuple[dict[str, str], ...] = ()
    recall_plugin: tuple[str, str] | None = None  # its file and its template
    skills: str = "skills"  # may also start with `~`
    commands: str = ""  # where a skill needs a copy, to be called by its name
    command_settings: tuple[str, ...] = ()  # files that can define commands too
    call_sign: str = "/"  # what the user types before a skill's name

    @property
    def can_recall(self) -> bool:
        return bool(self.recall_plugin) or any(hook.recall for hook in self.hooks)

"""Notices that an agent's format has moved on, so that silence is not taken for good news.

The sessions of one version of an agent are judged together: one odd session proves nothing.
"""

from __future__ import annotations

from collections.abc import Iterable

from unreflected_daemon.sessions import tools
from unreflected_daemon.sessions.digest import Head
from unreflected_daemon.sessions.model import AGENT_NAMES, Agent
from unreflected_daemon.support.errors import Notice
from unreflected_daemon.support.text import listing, plural

CODE = "source_format_changed"
_FEWEST = 4  # calls or records: a session that was cut short may leave three unanswered
_MOST_NAMED = 3


def writer(agent: Agent, version: str) -> str:
    return f"{AGENT_NAMES[agent]} {version}".strip()


def _is_unknown(agent: Agent, tool: str) -> bool:
    is_added = agent == "opencode" and "_" in tool  # it names an MCP server's tool `server_tool`
    return not is_added and tools.kind_of(tool) is None


def _faults(heads: list[Head]) -> Iterable[str]:
    strange, records = sum(h.unknown_records for h in heads), sum(h.records for h in heads)
    if strange >= _FEWEST and strange > records / 2:
        yield f"{strange} of {records} records are of unknown kinds"
    names = {name for head in heads for name in head.counts.tools}
    calls = sum(count for head in heads for count in head.counts.tools.values())
    unknown = sorted(name for name in names if _is_unknown(heads[0].agent, name))
    strange = sum(head.counts.tools.get(name, 0) for head in heads for name in unknown)
    # Where commands are still seen, the unknown tools are the user's own additions.
    if strange >= _FEWEST and strange > calls / 2 and "shell" not in map(tools.kind_of, names):
        yield f"{strange} of {calls} calls are of unknown tools ({listing(unknown[:_MOST_NAMED])})"
    unanswered = sum(head.counts.unanswered for head in heads)
    if unanswered >= _FEWEST and unanswered > calls * 3 / 4:
        yield f"{unanswered} of {calls} calls have no readable result"


def blind_spots(digests: Iterable[tuple[str, Head]]) -> list[Notice]:
    """One notice for each version whose sessions are mostly not understood, at the first's path."""
    groups: dict[tuple[Agent, str], tuple[str, list[Head]]] = {}
    for path, head in digests:
        if head.detail == 2 and head.records:  # lesser records have no results to begin with
            groups.setdefault((head.agent, head.version), (path, []))[1].append(head)
    return [
        Notice(
            CODE,
            path,
            f"{writer(*key)} writes a format that is not fully understood, so failures may be "
            f"missed: in {plural(len({head.id for head in heads}), 'session')}, {listing(faults)}",
        )
        for key, (path, heads) in groups.items()
        if (faults := list(_faults(heads)))
    ]

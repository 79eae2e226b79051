"""The agents that fixes are written for. The first is assumed where nothing says otherwise."""

from __future__ import annotations

from unreflected_daemon.agents import claude, codex, cursor, opencode
from unreflected_daemon.agents.protocol import Agent, HeadlessAgent

_ALL: tuple[Agent, ...] = (claude, codex, cursor, opencode)
AGENTS = {agent.NAME: agent for agent in _ALL}
_HEADLESS: tuple[HeadlessAgent, ...] = (claude, codex, opencode)
HEADLESS_AGENTS = {agent.NAME: agent for agent in _HEADLESS}

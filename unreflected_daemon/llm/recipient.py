"""Whom `--with` sends to: an agent's headless mode, or the configured `[model]`."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from unreflected_daemon.agents.registry import HEADLESS_AGENTS
from unreflected_daemon.llm import client
from unreflected_daemon.llm.errors import ModelError
from unreflected_daemon.support.config import ModelSettings
from unreflected_daemon.support.text import inert, plural
from unreflected_daemon.support.times import MINUTE

RECIPIENTS = (*HEADLESS_AGENTS, "model")
# Tokens. The agents' usual models take 200,000 or more; the rest is for the agent's own prompt.
_AGENT_CONTEXT = 170_000
# A thinking model needs minutes for a brief of ten pages.
_AGENT_TIMEOUT = 15 * MINUTE
# Commands and paths make more tokens than prose, which has four bytes to one. A Chinese or Japanese
# character is three bytes, and about a token.
_BYTES_PER_TOKEN = 3
_MANY_PARTS = 10  # with more, no part shows enough of the history for much to recur in it


class Recipient(NamedTuple):
    name: str  # for the user: "Claude Code", or "llama3.2 at localhost:11434"
    settings: ModelSettings
    configured: bool = True  # the settings are the user's, so that advice on them helps

    @property
    def capacity(self) -> int:
        """The `text.size` that one prompt may have. Half of the context is left for the answer."""
        return self.settings.context // 2 * _BYTES_PER_TOKEN

    def announcement(self, prompts: Sequence[str]) -> str:
        """What to tell the user before the first of these is sent."""
        size = sum(len(client.outgoing(prompt)) for prompt in prompts)
        parts = f", in {plural(len(prompts), 'part')}" if len(prompts) > 1 else ""
        said = f"Sending {size:,} characters, redacted, to {self.name}{parts}."
        is_cramped = self.configured and len(prompts) > _MANY_PARTS
        return (
            said + " If the model takes more at once, raise `context` under [model]." * is_cramped
        )

    def ask(self, prompt: str) -> str:
        """The answer to a prompt, which is marked and redacted here. Raises `ModelError`."""
        try:
            return client.ask(client.outgoing(prompt), self.settings)
        except ModelError as error:
            if self.configured:
                raise
            raise type(error)(error.problem) from None


def recipient(choice: str, model: ModelSettings | None) -> Recipient:
    """One of `RECIPIENTS`. Sends nothing. Raises `ModelError` if it is not there to be asked."""
    if agent := HEADLESS_AGENTS.get(choice):
        command = agent.HEADLESS
        if not shutil.which(command[0]):
            raise ModelError(f"`{command[0]}` is not on your PATH; install {agent.TITLE}")
        settings = ModelSettings(command=command, timeout=_AGENT_TIMEOUT, context=_AGENT_CONTEXT)
        return Recipient(agent.TITLE, settings, configured=False)
    if model is None:
        raise ModelError("config.toml has no [model] table; add one, or name an agent")
    if model.command:
        return Recipient(f"the command {inert(model.command[0])}", model)
    from unreflected_daemon.llm.endpoint import chat_url

    return Recipient(inert(f"{model.name} at {urlsplit(chat_url(model.url)).netloc}"), model)

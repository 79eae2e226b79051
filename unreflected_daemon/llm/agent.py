"""Recognises an agent in a command, and restrains it: ours and the user's own alike."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from unreflected_daemon.agents.headless import Launch
from unreflected_daemon.agents.registry import HEADLESS_AGENTS
from unreflected_daemon.llm.command import run
from unreflected_daemon.llm.errors import ModelError
from unreflected_daemon.support.config import ModelSettings

# Invisible. After a sign it breaks a mention, and the model still reads and quotes the same text.
_JOINER = "\u2060"
_JOINERS = re.compile(rf"{_JOINER}|(?<!\\)\\u2060")  # as it is, or as JSON may spell it
_ASSIGNMENT = re.compile(r"\w+=.*", re.S)


def _without_env(command: Sequence[str]) -> tuple[dict[str, str], Sequence[str]]:
    """`env A=1 program …` as its variables and its command."""
    variables: dict[str, str] = {}
    if os.path.basename(command[0]) != "env":
        return variables, command
    for index, word in enumerate(command[1:], start=1):
        if not _ASSIGNMENT.fullmatch(word):
            return variables, command[index:]
        name, _, value = word.partition("=")
        variables[name] = value
    return {}, command


def complete(prompt: str, settings: ModelSettings) -> str:
    variables, (program, *arguments) = _without_env(settings.command)
    agent = HEADLESS_AGENTS.get(os.path.splitext(os.path.basename(program))[0].lower())
    if agent is None:
        return run(settings.command, prompt, os.environ, settings.timeout)
    environment = os.environ | variables

    def query(*words: str) -> str:
        return run([program, *words], "", environment, settings.timeout)

    try:
        added = agent.restraints(Launch(arguments, environment, query))
    except (ValueError, TypeError) as error:
        raise ModelError(f"cannot switch off the tools of {agent.TITLE}: {error}") from None
    if added.mention:
        prompt = prompt.replace(added.mention, added.mention + _JOINER)
    command = [program, *arguments, *added.arguments]
    answer = run(command, prompt, {**environment, **added.environment}, settings.timeout)
    return _JOINERS.sub("", answer)

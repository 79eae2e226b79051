"""Asks the configured model, whichever way it is reached."""

from __future__ import annotations

import re

from unreflected_daemon.llm.errors import BadAnswer
from unreflected_daemon.sessions.model import MODEL_CALL_MARK
from unreflected_daemon.support.config import ModelSettings
from unreflected_daemon.support.redact import redact
from unreflected_daemon.support.text import inert_block

_THINKING = re.compile(
    r"\A\s*<(think|thinking)>.*?(?:</\1>|\Z)"
    r"|\A\s*Thinking\.\.\.\n.*?(?:^\.\.\.done thinking\.$|\Z)"  # as `ollama run` prints it
    r"|\A.*?^</think>$",  # the server's own template opened it
    re.S | re.M,
)
_REFUSAL = re.compile(
    r"\W*(?:sorry\b|i(?:['’]m| am) (?:sorry|afraid|unable|not able)\b|i apologi[sz]e|as an ai\b"
    r"|i (?:can(?:['’]t|not)|won['’]t|will not|must decline)\b)",
    re.I,
)


def outgoing(text: str) -> str:
    """The prompt as it leaves: redacted, printable, and marked so that it is never a session."""
    return f"{MODEL_CALL_MARK}\n{inert_block(redact(text)).strip()}\n"


def ask(prompt: str, settings: ModelSettings) -> str:
    """The answer to a prompt that `outgoing` made. Raises `ModelError`."""
    if settings.command:
        from unreflected_daemon.llm.agent import complete
    else:
        from unreflected_daemon.llm.endpoint import complete

    answer = _THINKING.sub("", complete(prompt, settings).replace("\r\n", "\n")).strip()
    if not answer:
        raise BadAnswer("the model's answer is empty")
    if _REFUSAL.match(answer):
        raise BadAnswer("the model refused")
    return answer

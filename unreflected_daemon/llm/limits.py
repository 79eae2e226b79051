"""The bounds on one call, for an endpoint and a command alike."""

from __future__ import annotations

from unreflected_daemon.llm.errors import BadAnswer, ModelError
from unreflected_daemon.support.files import MB
from unreflected_daemon.support.redact import redact
from unreflected_daemon.support.text import shorten

ANSWER_BYTES = MB


def too_slow(seconds: float) -> ModelError:
    return ModelError(f"the model did not answer within {seconds:g} s", advice="raise timeout")


def too_large() -> BadAnswer:
    return BadAnswer(f"the model's answer is larger than {ANSWER_BYTES / MB:g} MB")


def excerpt(complaint: str) -> str:
    """What a server or a command said went wrong, as the tail of our own message."""
    line = shorten(redact(complaint), 200)
    return f" ({line})" if line else ""

"""What is typed while Claude Code is busy. Often the queue is the only record of it."""

from __future__ import annotations

from dataclasses import dataclass

from unreflected_daemon.sessions.builder import Builder
from unreflected_daemon.sessions.model import Prompt
from unreflected_daemon.support.redact import redact

_MOST_QUEUED = 50


@dataclass
class _Queued:
    text: str  # whole, unlike the prompt's
    prompt: Prompt
    is_taken: bool = False  # into the running turn, so the same words later are a new prompt


class Queue:
    def __init__(self, out: Builder) -> None:
        self._out = out
        self.entries: list[_Queued] = []

    def _holding(self, text: str) -> list[_Queued]:
        text = redact(text) if self.entries else text
        return [entry for entry in self.entries if entry.text == text]

    def add(self, text: str) -> None:
        if prompt := self._out.prompt(text, "queued"):
            self.entries = [*self.entries[-_MOST_QUEUED:], _Queued(redact(text), prompt)]

    def take_all(self) -> None:
        for entry in self.entries:
            entry.is_taken = True

    def _withdraw(self, entries: list[_Queued]) -> None:
        for entry in entries:
            self.entries.remove(entry)
            self._out.withdraw(entry.prompt)

    def pop_all(self, text: str) -> None:
        """The person took these words back to edit them."""
        text = redact(text)
        self._withdraw([each for each in self.entries if not each.is_taken and each.text in text])

    def disown(self, text: str) -> None:
        """The queue does not say who wrote what it holds; the delivery does."""
        self._withdraw(self._holding(text))

    def delivers(self, text: str) -> bool:
        """Whether a message that is handed over in mid-turn is one from the queue."""
        for entry in (same := self._holding(text))[-1:]:
            self._out.deliver(entry.prompt)
        return bool(same)

    def rest_of(self, text: str) -> str:
        """What a prompt holds besides the queued ones that it delivers."""
        for entry in [entry for entry in self.entries if not entry.is_taken]:
            if f"\n{entry.text}\n" in (lines := f"\n{redact(text)}\n"):
                self.entries.remove(entry)
                self._out.deliver(entry.prompt)
                text = lines.replace(f"\n{entry.text}\n", "\n", 1).strip()
                if entry.prompt is self._out.last and not text:
                    entry.prompt.via = "typed"  # it was sent at once: the agent was not busy
        return text

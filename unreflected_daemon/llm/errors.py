"""How a model call goes wrong. Neither way ever fails a command: the plain result stands."""

from __future__ import annotations

from unreflected_daemon.support.errors import Notice


class ModelError(Exception):
    """No answer came, and another prompt would fare no better."""

    code = "model_failed"

    def __init__(self, problem: str, *, advice: str = "") -> None:
        """`advice` names the setting to look at, such as "raise timeout"."""
        super().__init__(f"{problem}; {advice} under [model]" if advice else problem)
        self.problem = problem

    def notice(self, outcome: str) -> Notice:
        return Notice(self.code, None, f"{outcome}: {self}")


class BadAnswer(ModelError):
    """An answer came, and cannot be used."""

    code = "model_rejected"

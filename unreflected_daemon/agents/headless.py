"""An agent used as a bare model. A prompt quotes transcripts, which can quote hostile text."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple


class Launch(NamedTuple):
    """A command line that starts an agent, as we or the user wrote it."""

    arguments: Sequence[str]
    environment: Mapping[str, str]
    query: Callable[..., str]  # what the same program prints, given these other arguments

    def lacking(self, *options: tuple[str, ...]) -> list[str]:
        """The words of each option that it does not have: some may be given only once."""
        given = {word.partition("=")[0] for word in self.arguments}
        return [word for option in options if option[0] not in given for word in option]


class Restraints(NamedTuple):
    """What a `Launch` gains, so that no tool runs and no file is attached."""

    arguments: Sequence[str]
    environment: Mapping[str, str]
    mention: str = ""  # a sign that attaches what is named after it, and that nothing switches off

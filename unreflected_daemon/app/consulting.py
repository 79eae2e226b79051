"""`--with`: sends what no model has read yet, in parts that fit, and checks each answer."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from typing import NamedTuple

from unreflected_daemon.advice.answer import parse
from unreflected_daemon.advice.pages import ROOM
from unreflected_daemon.app.briefing import MOST_PAGES, Briefing, Chapter
from unreflected_daemon.app.proposals import load_shelves, open_shelves, shelf_of
from unreflected_daemon.app.proposing import Ruling, take_answer
from unreflected_daemon.app.reading import Coverage, Subject
from unreflected_daemon.llm.errors import BadAnswer, ModelError
from unreflected_daemon.llm.recipient import Recipient
from unreflected_daemon.support.errors import Notice
from unreflected_daemon.support.text import cut, plural, size

_LEAST_ROOM = 1000  # bytes for the sessions of one part; less would not hold one message
_MEND = """\
# Your earlier answer
These items of it were rejected. Answer in the same form with only these, mended as the reasons \
say. Leave out any that cannot honestly be mended.
"""


class Instalment(NamedTuple):
    blocks: list[str]
    names: list[str]  # the sessions or logs that it tells of
    ended: list[str]  # those that end in it


def _pieces(item: Chapter, room: int) -> Iterator[str]:
    """Each under the item's heading."""
    heading = piece = cut(item.lines[0], room // 4)
    most = room - size(heading) - 1
    for rest in item.lines[1:]:
        while line := cut(rest, most):
            if size(piece) + size(line) >= room and piece != heading:
                yield piece
                piece = heading
            piece, rest = f"{piece}\n{line}", rest[len(line) :]
    yield piece


def _parts(briefing: Briefing) -> list[Instalment]:
    """About as much in all as the longest printed brief. The next run goes on from there."""
    parts: list[Instalment] = []
    left, total = 0, 0
    for item in briefing.items():
        for piece in _pieces(item, briefing.item_room):
            if size(piece) > left:
                parts.append(Instalment([], [], []))
                left = briefing.item_room
            parts[-1].blocks.append(piece)
            parts[-1].names.append(item.name)
            left, total = left - size(piece) - 2, total + size(piece)
        parts[-1].ended.append(item.name)
        if total > MOST_PAGES * ROOM:
            break
    return parts


def _complaint(outcome: Ruling) -> str:
    return _MEND + "\n".join(
        json.dumps(each.item, ensure_ascii=False)
        + "".join(f"\n- {reason.message}" for reason in each.reasons)
        for each in outcome.rejected
    )


class Consultation:
    def __init__(self, subject: Subject, unit: str, names: list[str], model: Recipient) -> None:
        """`names` are the sessions or logs in question, newest first. Raises `ModelError`."""
        self._subject, self._unit, self._model = subject, unit, model
        read, now = shelf_of(load_shelves(), subject.project, unit).read, subject.revisions(unit)
        self._new = [name for name in names if name in now and read.get(name) != now[name]]
        whole = Briefing(subject, unit, self._new, model.capacity)
        if whole.item_room < _LEAST_ROOM:
            raise ModelError("the model's context is too small for a brief", advice="raise context")
        self._task, self._parts = whole.task, _parts(whole)

    def _prompt(self, part: Instalment) -> tuple[str, Coverage]:
        """Made anew for each part, so that it lists what the earlier ones found."""
        briefing = Briefing(self._subject, self._unit, part.names, self._model.capacity)
        opening, watched = briefing.opening()
        return "\n\n".join([*opening, *part.blocks]), briefing.reading(part.ended, watched)

    def prompts(self) -> list[str]:
        return [self._prompt(part)[0] for part in self._parts]

    def _take(self, prompt: str, reading: Coverage) -> Ruling | str:
        """Or why the answer cannot be read."""
        try:
            answer = parse(self._model.ask(prompt))
        except ValueError as error:
            return str(error)
        return take_answer(answer, self._subject, reading)

    def _ask(self, part: Instalment, say: Callable[[str], None]) -> Ruling:
        prompt, reading = self._prompt(part)
        first = self._take(prompt, reading)
        if isinstance(first, str):
            complaint = f"Your earlier answer {first}. Answer with the JSON alone."
        elif first.rejected:
            complaint = _complaint(first)
        else:
            return first
        room = self._model.capacity - size(complaint)
        if size(prompt) > room and not isinstance(first, str):
            prompt = self._task  # the reasons give the passages that were misquoted
        repair = cut(f"{prompt}\n\n{complaint}", self._model.capacity)
        say(f"Asking once for a repair. {self._model.announcement([repair])}")
        second = self._take(repair, reading)
        if isinstance(first, str):
            if isinstance(second, str):
                raise BadAnswer(f"the model's answer {second}")
            return second
        if isinstance(second, str):
            return first
        return Ruling(first.accepted + second.accepted, second.rejected)

    def run(self, say: Callable[[str], None]) -> Iterator[Notice]:
        """What was accepted before a `ModelError` stays, and the next run goes on from there."""
        if not self._parts:
            say(f"No {self._unit} is new to a model, so none is sent.")
            return
        with open_shelves():  # so that no answer is paid for that could not be kept
            pass
        told = sum(len(part.ended) for part in self._parts)
        later = f" (and {len(self._new) - told} more for the next run)" * (told < len(self._new))
        say(
            f"{plural(told, self._unit)} to read{later}. {self._model.announcement(self.prompts())}"
        )
        for number, part in enumerate(self._parts, 1):
            step = f"Part {number} of {len(self._parts)}: " * (len(self._parts) > 1)
            say(f"{step}Waiting for the answer, which may take minutes.")
            outcome = self._ask(part, say)
            say(f"{step}{plural(len({one.id for one in outcome.accepted}), 'finding')} accepted.")
            for each in outcome.rejected:
                message = f"a proposal was rejected: {each.title}: {each.reasons[0].message}"
                yield Notice(BadAnswer.code, None, message)

"""The two ways in which `mood` asks a model. Both answers pass the same checks."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from datetime import date

from unreflected_daemon.advice.mood_brief import brief
from unreflected_daemon.llm.client import ask, outgoing
from unreflected_daemon.llm.errors import BadAnswer
from unreflected_daemon.llm.recipient import Recipient
from unreflected_daemon.mood import check, narrative
from unreflected_daemon.mood.week import Talk
from unreflected_daemon.support.config import ModelSettings
from unreflected_daemon.support.words import stems

_REWORD = """\
Below is an assistant's account of a week of working with a user.

{plain}

Retell that account in smoother prose, as the assistant ("I"), at about the same length. Keep \
every day, in the same order, every word for a feeling, and the neutral, observant tone. Add no \
fact, feeling, number or advice. Use no heading, list or quotation mark. Reply with the \
retelling alone.
"""
_REPAIR = "{prompt}\n\nAn earlier answer was refused, because it:\n{reasons}\nWrite it afresh."
_REPAIR_ROOM = 1000  # characters, for those reasons and for the line on what was left out
_FEELING = re.compile(r"\b(?:frustrat|tired|jok|approv|thank|angry|happy|delight|tense|playful)")
_MOST_NEW_WORDS = 0.5  # more than this, and it is another story


def _anonymous(week: Sequence[Talk], now: float) -> str:
    return narrative.narrate(week, date.fromtimestamp(now), borrow=False)


def rewording_prompt(week: Sequence[Talk], now: float) -> str:
    """All that a `[model]` table alone sends: it holds no word from a transcript."""
    return outgoing(_REWORD.format(plain=_anonymous(week, now)))


def reword(week: Sequence[Talk], now: float, settings: ModelSettings) -> str:
    """The model's rewording, then the subjects that it was not told. Raises `ModelError`."""
    plain, borrowed = _anonymous(week, now), narrative.borrowed(week)
    answer = ask(rewording_prompt(week, now), settings)
    reasons = check.refusals(answer, week, least=len(plain.split()) * 2 // 3)
    if set(_FEELING.findall(answer.lower())) != set(_FEELING.findall(plain.lower())):
        reasons.append("adds or leaves out a feeling")
    if len(stems(answer) - stems(plain)) > _MOST_NEW_WORDS * len(stems(answer)):
        reasons.append("strays too far from the facts that it was given")
    text = check.tidy(f"{answer}\n\n{borrowed}", week)
    if len(text.split()) > narrative.MOST_WORDS:
        reasons.append("leaves no room for the week's subjects")
    if reasons:
        raise BadAnswer(f"the model's text {'; it '.join(reasons)}")
    return text


def writing_prompt(week: Sequence[Talk], writer: Recipient) -> str:
    return "\n\n".join(brief(week, writer.capacity - _REPAIR_ROOM))


def write(week: Sequence[Talk], writer: Recipient, announce: Callable[[str], None]) -> str:
    """A narrative from the user's messages, after one repair at most. Raises `ModelError`."""
    prompt = first = writing_prompt(week, writer)
    for _ in range(2):
        announce(writer.announcement([prompt]))
        answer = writer.ask(prompt)
        if not (reasons := check.refusals(answer, week)):
            return check.tidy(answer, week)
        prompt = _REPAIR.format(prompt=first, reasons="".join(f"- {each}\n" for each in reasons))
    raise BadAnswer(f"the model's text {'; it '.join(reasons)}")

"""Failed calls: an observation for each line that may name the cause, with the call's episode."""

from __future__ import annotations

import re
from collections.abc import Iterator

from unreflected_daemon.evidence import masking
from unreflected_daemon.evidence.commands import CHECKS, HOOKED
from unreflected_daemon.evidence.episodes import episode_of
from unreflected_daemon.evidence.messages import Message, likeliest, messages_in
from unreflected_daemon.evidence.observation import Episode, Observation, Run
from unreflected_daemon.evidence.timeline import Timeline
from unreflected_daemon.sessions.model import ToolCall
from unreflected_daemon.support.marks import GUARD_MARK
from unreflected_daemon.support.quoting import verbatim

# Only the whole history shows which lines passing runs print too, so a few candidates are kept.
_CANDIDATES = 3
_MOST_LABELS = 6  # broken rules of one output; each is kept with an episode of its own
_SENTENCE = 5  # words; a message with more has one cause
# A file in a hidden, temporary or generated folder: a by-product, not the project's code.
_BY_PRODUCT = re.compile(
    r"(?<![\w./\\-])((?:\.(?!venv|git/)\w[\w-]*|te?mp|coverage|dist)(?:/[\w-]+(?=/))?)/[^\s'\":]+"
)
_NO_CHECKERS = ("lookup", "test")
STRAY, ASTRAY, SANDBOXED = "stray:", "astray", "sandboxed"


def is_refusal_by_guard(call: ToolCall) -> bool:
    """A guard that we drafted has refused the call: that is the fix at work."""
    return call.outcome != "ok" and GUARD_MARK in call.output


def _candidates(messages: list[Message]) -> list[Message]:
    likely = likeliest(messages)
    labelled = {message.label: message for message in reversed(likely) if message.label}
    others = [message for message in likely if not message.label][:_CANDIDATES]
    chosen = {*list(labelled.values())[-_MOST_LABELS:], *others}
    return [message for message in likely if message in chosen]


def _message_keys(message: Message, failed: Run) -> Iterator[str]:
    purpose, text = failed.purpose, masking.masked(message.text)
    if message.about == "rule":
        yield f"rule:{message.label or masking.without_names(text)}"
    elif message.label:
        yield f"{purpose} {message.label}" if failed.is_tool else message.label
    elif failed.is_tool and message.about == "unknown" and len(text.split()) > _SENTENCE:
        yield text.partition(". ")[0]  # whichever tool passes it on
    elif failed.is_tool:  # what it is about is in the call, not in the message
        target = masking.path_family(failed.words[1] or ".")
        yield f"{purpose} {target * (message.about == 'setup')}: {text.partition('. ')[0]}"
    else:
        # A message this general has as many causes as there are commands that print it.
        yield text if message.means or message.about == "code" else f"{purpose}: {text}"
        if partly := masking.without_first_name(text):
            yield f"any:{partly}"
        given = set(failed.words[1:]) - set(purpose.split())
        general = " ".join(masking.GAP if word in given else word for word in text.split())
        yield f"{purpose.partition(' ')[0]} any:{masking.without_names(general)}"


def _keys(message: Message, episode: Episode) -> tuple[str, ...]:
    keys = tuple(_message_keys(message, episode.failed))
    if episode.difference in ("return", "sandbox"):  # one cause, whatever the message
        return ASTRAY if episode.difference == "return" else SANDBOXED, keys[0]
    return keys


def _stray(timeline: Timeline, messages: list[Message], failed: Run) -> tuple[Message, str] | None:
    """A line in which a check complains of a by-product that nobody asked it about."""
    is_check = failed.job in CHECKS or failed.purpose in HOOKED
    for message in messages if is_check else ():
        found = _BY_PRODUCT.search(timeline.local(message.line))
        complains = found and (message.rank or not found.start())
        if found and complains and not any(found[1] in word for word in failed.words):
            return message._replace(text=found[0]), found[1]
    return None


def _observations(timeline: Timeline, position: int, call: ToolCall) -> Iterator[Observation]:
    is_shell = call.kind == "shell"
    messages = messages_in(call.output if is_shell else call.output.strip().partition("\n")[0])
    likely = _candidates(messages)
    for number, message in enumerate(likely or messages[:1]):
        message = message._replace(text=masking.essence(timeline.local(message.text)))
        episode, spent = episode_of(timeline, position, message)
        if (
            message.about == "rule"
            and not message.label
            and episode.failed.job in _NO_CHECKERS
            and is_shell
        ):
            continue  # a search's match, or a test's log
        keyed = [(message, _keys(message, episode))] if likely else []
        if not number and (stray := _stray(timeline, messages, episode.failed)):
            keyed.insert(0, (stray[0], (STRAY + stray[1],)))
        for each, keys in keyed:
            yield timeline.observe(
                "failure",
                position,
                verbatim(each.line),
                text=each.text,
                keys=keys,
                cost=timeline.cost(spent),
                episode=episode,
                about=each.about,
                means=each.means,
                label=each.label,
                advice=each.advice,
                personal=each.personal,
            )


def failures(timeline: Timeline) -> Iterator[Observation]:
    for position, call in timeline.calls:
        counts = call.failed and call.kind != "skill" and not is_refusal_by_guard(call)
        if counts and timeline.runs(position):
            yield from _observations(timeline, position, call)

"""Knows a correction by what the user and the agent did, and by what the user said."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from unreflected_daemon.findings.candidate import calls_after, local
from unreflected_daemon.findings.matcher import is_guarded
from unreflected_daemon.findings.shell import Step, steps_of
from unreflected_daemon.sessions.model import Interrupt, Prompt, Reply, Session, ToolCall
from unreflected_daemon.support.quoting import code
from unreflected_daemon.support.words import sentences, stems

_CONCEDES = re.compile(
    r"\W*(?:you(?:'re| are) (?:absolutely |totally |completely )?(?:right|correct)"
    r"|good (?:catch|point)|i apologi[sz]e|(?:my )?apologies|sorry|my (?:mistake|bad)"
    r"|i should(?:n't| not)? have|du hast recht|stimmt\b|sie haben recht|entschuldig"
    r"|tienes razón|perdón|(?:tu as|vous avez) raison|désolé|(?:você )?tem razão|desculp"
    r"|hai ragione|вы правы|ты прав|извини|прошу прощения|[你您]说得对|抱歉|对不起"
    r"|おっしゃる通り|申し訳|失礼しました|죄송|맞습니다)",
    re.I,
)
_OBJECTS = re.compile(
    r"^\W*(?:no+|nope|nono|wrong|stop)\b(?! (?:problem|worries|need|rush|the|all))"
    r"|\bi (?:already |just )?(?:told you|said|asked you)\b|\bi(?:'ve| have)? reverted\b"
    r"|\bthat'?s (?:wrong|not (?:what|how|right))|\bwhy (?:did|are) you\b|\bi keep \w+ing your\b"
    r"|\b(?:we|there(?:'s| is)) already (?:have|has|an?)\b|^\W*(?:please )?(?:revert|undo)\b"
    r"|\byou (?:forgot|should(?:n't| not)? have|broke|keep|\w+ed .{0,60}again)\b|^way too\b"
    r"|^\W*(?:nein|non|não|нет|опять|아니)\b|schon wieder|^(?:違う|不对|不要|不是)",
    re.I,
)
INSTRUCTS = re.compile(
    r"(?:^|[,;:.-] ?|\b(?:and|but|please|pls) )"
    r"(?:don'?t|do not|never(?! mind)|always|stop \w+ing)\b"
    r"|\b(?:use|prefer)\b.{1,50}\b(?:not|instead|rather than|over)\b"
    r"|\bwe (?:use|don'?t|never|always)\b",
    re.I,
)
_REVERTS = re.compile(r"\bgit (?:restore(?! --staged)|revert|checkout (?:HEAD )?--|reset --hard)")
_BY_POLICY = re.compile(r"Permission to use|requires approval|requested permissions|was blocked")
_CARRY_ON = stems("continue retry try proceed resume ahead done stuck mind")
REVERTED = "reverted it"
LONGEST = 600  # beyond this, a message is mostly a paste or a new task


class Correction(NamedTuple):
    session: Session
    position: int
    sentence: str
    signals: tuple[str, ...]  # behaviour, each as the start of a sentence
    undone: int | None  # the call that was stopped or objected to
    subject: frozenset[str]

    @property
    def call(self) -> ToolCall | None:
        event = None if self.undone is None else self.session.events[self.undone]
        return event if type(event) is ToolCall else None


def main_step(call: ToolCall | None) -> Step | None:
    steps = steps_of(call.target) if call and call.kind == "shell" else ()
    return next((step for step in reversed(steps) if step.job != "lookup"), None)


def _edit_of(name: str, session: Session, before: int) -> int | None:
    edits = (
        index
        for index in range(before - 1, -1, -1)
        if type(call := session.events[index]) is ToolCall
        and call.kind in ("edit", "write")
        and call.target.endswith(name)
    )
    return next(edits, None)


def is_refused(call: ToolCall) -> bool:
    """By the user, that is, and not by a permission setting."""
    return call.outcome == "rejected" and not (_BY_POLICY.search(call.output) or is_guarded(call))


def _signals(session: Session, position: int, prompt: Prompt) -> tuple[list[str], int | None]:
    events, signals, undone = session.events, [], None
    for index in range(position - 1, -1, -1):
        event = events[index]
        if type(event) is Prompt:
            if event.via == "shell" and _REVERTS.search(event.text):
                return [REVERTED], _edit_of(event.text.split()[-1], session, index)
            break
        if type(event) is Interrupt and undone is None:
            signals = ["interrupted the agent"]
        elif type(event) is ToolCall and not event.subagent:
            if undone is None and is_refused(event):
                return [f"refused {describe(event, session)}"], index
            if signals or event.kind in ("edit", "write") or main_step(event):
                undone = index
                break
            undone = index if undone is None else undone
    if prompt.via == "rejection" and not signals:
        signals = ["refused a call"]
    return signals, undone


def describe(call: ToolCall, session: Session) -> str:
    step = main_step(call)
    if step:
        return code(local(step.text, session), 80)
    target = f" of {code(local(call.target, session), 80)}" if call.target else ""
    return f"its {code(call.name)}{target}"


def corrections_in(session: Session) -> Iterator[Correction]:
    acted = False
    for position, prompt in enumerate(session.events):
        acted = acted or type(prompt) in (ToolCall, Reply)
        if type(prompt) is not Prompt or prompt.via in ("command", "shell") or prompt.subagent:
            continue
        said = sentences(prompt.text[:LONGEST])
        signals, undone = _signals(session, position, prompt) if acted else ([], None)
        answer = next(iter(session.events[position + 1 : position + 2]), None)
        if acted and type(answer) is Reply and _CONCEDES.match(answer.text):
            signals.append("was conceded to be right")
        if acted and any(
            _REVERTS.search(call.target) for _, call in calls_after(session, position, 3)
        ):
            signals.append("had the change reverted")
        before = session.events[position - 1]
        answers = type(before) is Reply and before.text.rstrip().endswith("?")
        objects = [line for line in said if acted and not answers and _OBJECTS.search(line)]
        instructs = [line for line in said if INSTRUCTS.search(line) and not line.endswith("?")]
        if not (signals or objects or instructs) or not said:
            continue
        if objects and not signals:
            signals.append("objected")
        whole = prompt.text.strip().split("\n")[0]
        telling = [line for line in (*instructs, *objects, *said) if len(stems(line)) > 1]
        sentence = whole if signals and len(whole) <= 200 else next(iter(telling), said[0])
        if subject := stems(sentence) - _CARRY_ON:
            yield Correction(session, position, sentence, tuple(signals), undone, subject)

"""The user's own words: requests, corrections, and documents that they point to."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from unreflected_daemon.evidence.observation import Observation, Run
from unreflected_daemon.evidence.timeline import CHANGES, Timeline
from unreflected_daemon.sessions.model import Interrupt, Primitive, Prompt, Reply, ToolCall
from unreflected_daemon.support.quoting import verbatim
from unreflected_daemon.support.words import (
    content_words,
    is_unspaced,
    sentences,
    signed_terms,
    stem,
)

_LONGEST = 400  # characters; a longer message is a task or a paste
_LONGEST_REQUEST = 8  # words that carry meaning; with more, a clause describes one task
_LONGEST_RULE = 14  # such words, too; a rule needs more, to say when it holds
ALONE = "only "  # opens the key of a request that is the whole message
_TURN = 40  # calls that are taken for the answer to one message; later ones are of a long task
_QUESTION = re.compile(
    r"(?:[?？؟]|[吗嗎呢]|(?:です|ます|の|ない)か|[까나]요?)\W*$|^¿"
    r"|^\W*(?:what|why|where|which|who|how|is|are|does|did|should|warum|wieso|wo|wie|was|pourquoi|où"
    r"|por qu[eé]|dónde|cómo|onde|perché|dove|почему|зачем|где|как|что|왜|어디|لماذا|أين)\b"
    r"|为什么|為什麼|什[么麼]|怎[么麼]|哪|なぜ|なんで|どこ|どうして",
    re.I,
)
_ASKS = r"(?:can|could|would|will) you"
_COURTESY = re.compile(
    rf"^(?:\W*(?:{_ASKS}|please|pls|also|then|now|ok|okay|yes|so|let'?s|just)\b)*\W*", re.I
)
_CLAUSES = re.compile(r"[,;，、；]|: | (?:and|then|but|&) ", re.I)
# A clause with one of these verbs tells how things are; one that ends in an id names one task.
_NO_REQUEST = re.compile(r"\b(?:is|are|was|were|has|looks?|seems?|fails?)\b|\s#?\w*\d\w*\W*$", re.I)
_INSTRUCTS = re.compile(
    r"(?:^|[,;:.-] ?|\b(?:and|but|please|pls) )"
    r"(?:don'?t|do not|never(?! mind)|always|stop \w+ing)\b"
    r"|\b(?:use|prefer)\b.{1,50}\b(?:not|instead|rather than|over)\b"
    r"|(?:^|[,;:] )we (?:use|don'?t|never|always)\b|不要|不准|[别別][用再]|禁止|ないで|必ず",
    re.I,
)
_CONCEDES = re.compile(
    r"\W*(?:you(?:'re| are) (?:\w+ly )?(?:right|correct)|(?:i )?apologi|sorry|my mistake"
    r"|du hast recht|stimmt\b|tienes razón|(?:tu as|vous avez) raison|вы правы|ты прав"
    r"|[你您][说說]得[对對]|抱歉|おっしゃる通り|申し訳|죄송)",
    re.I,
)
_DOCUMENT = re.compile(r"[\w./-]+\.(?:mdx?|rst|adoc|txt)\b")


def is_question(sentence: str) -> bool:
    return bool(_QUESTION.search(sentence)) and not re.match(rf"(?i)\W*{_ASKS}\b", sentence)


def request_key(words: str) -> str:
    """A request is known by how it opens, which is mostly a verb and its object."""
    terms = content_words(words)
    return "request:" + " ".join(map(stem, terms if is_unspaced(words) else terms[:2]))


def _requested(text: str) -> Iterator[str]:
    for sentence in sentences(re.sub(r"\w+://\S+", "", text)):
        for clause in () if is_question(sentence) else _CLAUSES.split(sentence):
            clause = _COURTESY.sub("", clause).strip(" .!?。！")
            terms = content_words(clause)
            opens_with_one = terms and clause.lower().startswith(terms[0])
            size = len(terms) // 2 if is_unspaced(clause) else len(terms)
            if opens_with_one and size <= _LONGEST_REQUEST and not _NO_REQUEST.search(clause):
                yield clause


def _answer(timeline: Timeline, position: int) -> tuple[Run, ...] | None:
    """What was changed and run for a message; None if nothing was done, or a skill did it."""
    calls = list(timeline.calls_after(position, _TURN))
    during = timeline.events[position : calls[-1][0] + 2] if calls else []
    if not calls or any(
        type(event) is Primitive and event.kind == "skill" and not event.error for event in during
    ):
        return None
    done = (n for n, call in calls if call.kind in ("shell", *CHANGES) and not call.failed)
    return tuple(
        dict.fromkeys(run for n in done for run in timeline.runs(n) if run.job != "lookup")
    )


def _answers_a_question(timeline: Timeline, position: int) -> bool:
    before = timeline.events[position - 1] if position else None
    return type(before) is Reply and before.text.rstrip("*_ \n").endswith(("?", "？"))


def requests(timeline: Timeline) -> Iterator[Observation]:
    for position, prompt in timeline.prompts():
        clauses = list(_requested(prompt.text)) if len(prompt.text) <= _LONGEST else []
        if clauses and (answer := _answer(timeline, position)) is not None:
            whole = not _answers_a_question(timeline, position)
            for key, clause in {request_key(clause): clause for clause in clauses}.items():
                alone = whole and content_words(clause) == content_words(prompt.text)
                yield timeline.observe(
                    "request",
                    position,
                    verbatim(prompt.text),
                    text=clause,
                    keys=(key, ALONE + key) if alone else (key,),
                    answer=answer,
                    marked=alone,
                )


def _stops_the_agent(timeline: Timeline, position: int, prompt: Prompt) -> bool:
    """It follows an interruption or a refusal, or the agent concedes. This needs no language."""
    before = timeline.events[position - 1] if position else None
    after = next(iter(timeline.events[position + 1 : position + 2]), None)
    return (
        prompt.via == "rejection"
        or type(before) is Interrupt
        or (type(before) is ToolCall and before.refused_by_user)
        or (position > 0 and type(after) is Reply and _CONCEDES.match(after.text) is not None)
    )


def instructs(sentence: str) -> bool:
    return _INSTRUCTS.search(sentence) is not None


def corrections(timeline: Timeline) -> Iterator[Observation]:
    for position, prompt in timeline.prompts():
        if len(prompt.text) > _LONGEST:
            continue
        stops = _stops_the_agent(timeline, position, prompt)
        if not stops and _answers_a_question(timeline, position):
            continue
        for sentence in sentences(prompt.text):
            counts = (stops or instructs(sentence)) and not is_question(sentence)
            if counts and 0 < len(terms := signed_terms(sentence)) <= _LONGEST_RULE:
                quote = verbatim(sentence)
                yield timeline.observe(
                    "correction", position, quote, text=sentence, terms=terms, marked=stops
                )


def pointers(timeline: Timeline) -> Iterator[Observation]:
    """A document that the user names in mid-work, and that the agent only then consults."""
    for position, prompt in timeline.prompts():
        short = position > timeline.first_change and len(prompt.text) <= _LONGEST
        for name in map(posixpath.basename, _DOCUMENT.findall(prompt.text) if short else ()):
            uses = [(n, call) for n, call in timeline.calls if name in call.target]
            if uses and uses[0][0] > position and not any(c.kind in CHANGES for _, c in uses):
                words = (word for run in timeline.runs(uses[0][0]) for word in run.words)
                path = next((word for word in words if word.endswith(name)), name)
                quote = verbatim(next(line for line in prompt.text.split("\n") if name in line))
                yield timeline.observe(
                    "pointer", position, quote, text=path, keys=(f"read:{path}",)
                )

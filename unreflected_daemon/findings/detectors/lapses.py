"""A lapse: one session writes its own helper, without the look around that all the others took."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterator

from unreflected_daemon.findings.candidate import Candidate, Corpus, Occurrence, local
from unreflected_daemon.findings.matcher import Matcher, Pattern
from unreflected_daemon.sessions.model import Session, ToolCall
from unreflected_daemon.support.quoting import code

_DEFINES = re.compile(r"\b(?:function|func|def|fn) (?!test|Test|main\b)(\w+)")
_LEAST_OTHERS = 3
_CHANGES = ("edit", "write")


def _folders(session: Session, *kinds: str) -> set[str]:
    calls = (call for call in session.calls if call.kind in kinds and not call.failed)
    return {posixpath.dirname(local(call.target, session)) for call in calls} - {""}


def _new_function(session: Session) -> tuple[int, ToolCall, re.Match[str]] | None:
    for index, call in enumerate(session.events):
        if type(call) is ToolCall and call.kind in _CHANGES and not call.failed:
            for found in _DEFINES.finditer(call.inputs.get("new", "")):
                if found[1] not in call.inputs.get("old", ""):
                    return index, call, found
    return None


def detect(corpus: Corpus) -> Iterator[Candidate]:
    editing = [
        session for session in corpus.sessions if any(c.kind in _CHANGES for c in session.calls)
    ]
    others = len(editing) - 1
    # A folder that is only ever consulted holds what the project's code is meant to use.
    consulted = [_folders(each, "read") for each in editing]
    changed = {folder for each in editing for folder in _folders(each, *_CHANGES)}
    counts = Counter(folder for each in consulted for folder in sorted(each - changed))
    for folder in (name for name, count in counts.items() if count == others >= _LEAST_OTHERS):
        session = next(s for s, read in zip(editing, consulted, strict=True) if folder not in read)
        if not (written := _new_function(session)):
            continue
        index, call, found = written
        name, place = code(found[1]), code(f"{folder}/")
        story = f"the agent added {name} to {code(local(call.target, session))}, and never opened"
        yield Candidate(
            key=f"lapse:{folder}:{found[1]}",
            kind="knowledge",
            title=f"The agent wrote its own {name} without looking in {place}",
            occurrences=(
                Occurrence(session=session, index=index, quote=found[0], story=f"{story} {place}."),
            ),
            summary=f"One session skipped the folder that the other {others} consulted.",
            spent_on="code that may exist already",
            root_cause=f"A one-off skip: every other session that changed files read {place}."
            f" Whether {name} repeats something there does not show in the transcript.",
            trigger="a request sounds small enough to do in place",
            matcher=Matcher(
                hit=(Pattern(event="call", kind=call.kind, subject=re.escape(call.target)),)
            ),
            for_now=f"Compare {name} with what {place} offers, and use that if it does the job.",
            causes=frozenset({f"overlooked:{session.id}"}),
            notable_alone=True,
        )

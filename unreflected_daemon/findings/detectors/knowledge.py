"""Missing knowledge: what is searched for or found out again and again, or is read too late."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from unreflected_daemon.findings.candidate import (
    Candidate,
    Corpus,
    Occurrence,
    calls_after,
    commonest,
    count_sessions,
    local,
)
from unreflected_daemon.findings.drafts.plans import Note
from unreflected_daemon.findings.matcher import Matcher, Pattern
from unreflected_daemon.findings.shell import mentions, steps_of
from unreflected_daemon.sessions.model import Reply, Session, ToolCall
from unreflected_daemon.support.quoting import code, verbatim, verbatim_command
from unreflected_daemon.support.text import listing
from unreflected_daemon.support.words import cluster, jaccard, sentences, stems

_SEARCHERS = ("grep", "rg", "ag", "find", "fd")
_VIEWERS = ("cat", "sed", "head", "bat", "nl", "less")
_DOC = re.compile(r"(?i)\.(?:md|mdx|rst|adoc)$|(?:^|[/ ])(?:README|CONTRIBUTING)$")
_NOT_A_NAME = re.compile(r"\*\*/|\.\w+$|\b(?:function|class|def|func|fn|interface|type|struct) ")
_DISCOVERY = re.compile(
    r"\b(?:(?:this|the) (?:project|repo|repository|codebase) (?:uses|requires|expects|keeps)"
    r"|turns out|i (?:discovered|found) that)\b",
    re.I,
)
_DISCOVERY_CUES = ("project ", "repo", "codebase ", "urns out", "found that", "discovered")
_WHY = "The agent reads this file at the start of every session, so it "


def _opened(call: ToolCall, session: Session) -> str | None:
    """The project's file that a call reads."""
    path = call.target if call.kind == "read" else ""
    for step in steps_of(call.target)[:1] if call.kind == "shell" else ():
        path = step.words[-1].strip("'\"") if step.program in _VIEWERS else ""
    path = local(path, session)
    return path if path[:1] not in ("", "/", "~") and call.outcome in ("ok", "unknown") else None


def _sought(call: ToolCall) -> str | None:
    """The one name that a search asks for; a pattern of several is exploration."""
    pattern = call.target if call.kind == "search" else ""
    for step in steps_of(call.target)[:1] if call.kind == "shell" else ():
        if step.program in _SEARCHERS and step.operands:
            pattern = step.operands[-1 if step.program == "find" else 0]
    name = _NOT_A_NAME.sub("", pattern.strip("'\"")).strip("*")
    return name if re.fullmatch(r"[\w -]{4,}", name) else None


def _searches(corpus: Corpus) -> Iterator[Candidate]:
    found: dict[str, list[tuple[str, str, Occurrence]]] = defaultdict(list)
    for session in corpus.sessions:
        for index, call in enumerate(session.events):
            if type(call) is not ToolCall or not (name := _sought(call)):
                continue
            spent = [index]
            for later, other in calls_after(session, index, 4):
                if path := _opened(other, session):
                    story = f"the agent searched for {code(name)}, and then opened {code(path)}."
                    quote, cost = verbatim_command(call.target), tuple(spent)
                    seen = Occurrence(
                        session=session, index=index, quote=quote, story=story, cost=cost
                    )
                    found[name.lower()].append((name, path, seen))
                    break
                spent += [later] if _sought(other) else []
    places: dict[str, dict[str, list[Occurrence]]] = defaultdict(dict)
    for searches in found.values():
        name, path = commonest((name, path) for name, path, _ in searches)
        occurrences = [seen for _, opened, seen in searches if opened == path]
        if count_sessions(occurrences) > 1:
            places[path][name] = occurrences
    for path, names in places.items():
        yield _place(path, names)


def _told(path: str, occurrences: list[Occurrence]) -> str | None:
    """What the agent itself said of the file once it had found it."""
    said = [
        sentence
        for each in occurrences
        for event in each.session.events[each.index : each.index + 8]
        if type(event) is Reply
        for sentence in sentences(event.text)
        if path in sentence
        and re.search(r"\b(?:lives?|(?:is|are) (?:defined |kept )?in)\b", sentence)
    ]
    return commonest(said) if said else None


def _place(path: str, names: dict[str, list[Occurrence]]) -> Candidate:
    occurrences = [each for some in names.values() for each in some]
    sought = listing([code(name) for name in list(names)[:3]])
    told = _told(path, occurrences)
    note = Note(
        text=f"For {sought}, open {code(path)} without searching."
        + (f" {code(told)}" if told else ""),
        topic="structure layout files architecture",
        why=_WHY + "goes straight to the file.",
        said_by=((path,),),
    )
    any_name = "|".join(map(re.escape, names))
    search = rf"(?i)(?:\b(?:grep|rg|ag|find|fd) .*|^[^/]*|^[*/]*)(?:{any_name})"
    return Candidate(
        key=f"where:{path}",
        kind="knowledge",
        title=f"The agent keeps searching for {sought}, and ends up in {code(path)}",
        occurrences=tuple(occurrences),
        summary=f"The agent does not know where to find {sought}, and looks anew each time.",
        spent_on="the searches",
        root_cause="What one session finds is gone in the next.",
        trigger=f"a task touches {code(path)}",
        matcher=Matcher(
            hit=tuple(
                Pattern(event="call", kind=kind, subject=search) for kind in ("search", "shell")
            ),
            exposed=(Pattern(event="call", subject=re.escape(path)),),
        ),
        plans=(note,),
        weight=0.4,
        benign=None if "/" in path else "a file at the project's root is found at the first look",
        least_sessions=3,
    )


def _late_reads(corpus: Corpus) -> Iterator[Candidate]:
    found: dict[tuple[str, str], list[Occurrence]] = defaultdict(list)
    for session in corpus.sessions:
        changed = {call.target for call in session.calls if call.kind == "edit"}
        read: set[str] = set()
        failure: tuple[int, ToolCall] | None = None
        for index, call in enumerate(session.events):
            if type(call) is not ToolCall:
                continue
            is_doc = call.target not in changed and _DOC.search(call.target[-20:].rstrip("'\""))
            path = _opened(call, session) if is_doc else None
            if call.kind == "shell" and call.failed:
                failure = index, call
            elif path and path not in read:
                read.add(path)
                steps = steps_of(failure[1].target) if failure and index - failure[0] <= 6 else ()
                if failure and (step := next((s for s in steps if s.job != "lookup"), None)):
                    story = (
                        f"{code(step.shape)} failed, and only then did the agent read {code(path)}."
                    )
                    quote, cost = verbatim_command(call.target), (failure[0], index)
                    seen = Occurrence(
                        session=session, index=index, quote=quote, story=story, cost=cost
                    )
                    found[path, step.shape].append(seen)
    for (path, shape), occurrences in found.items():
        note = Note(
            text=f"Read {code(path)} before running {code(shape)}.",
            topic="commands setup documentation",
            why=_WHY + "reads the document before the failure, not after it.",
            said_by=((path,),),
        )
        runs = Pattern(event="call", kind="shell", subject=mentions(shape))
        yield Candidate(
            key=f"late:{path}:{shape}",
            kind="knowledge",
            title=f"{code(path)} is read only after {code(shape)} has failed",
            occurrences=tuple(occurrences),
            summary=f"The agent turns to {code(path)} when it is already stuck.",
            spent_on="the failure, and the reading that should have come first",
            root_cause=f"The agent reads {code(path)} only after the failure: nothing sends it"
            " there beforehand.",
            trigger=f"a session runs {code(shape)} for the first time",
            matcher=Matcher(
                hit=(Pattern(event="call", kind="shell", subject=runs.subject, failed=True),),
                exposed=(runs,),
            ),
            plans=(note,),
            causes=frozenset(f"call:{each.session.id}:{each.cost[0]}" for each in occurrences),
        )


def _discoveries(corpus: Corpus) -> Iterator[Candidate]:
    found = [
        Occurrence(
            session=session,
            index=index,
            quote=verbatim(sentence),
            story=f"the agent found out: {code(sentence, 200)}",
        )
        for session in corpus.sessions
        for index, event in enumerate(session.events)
        if type(event) is Reply and any(map(event.text.__contains__, _DISCOVERY_CUES))
        for sentence in sentences(event.text)
        if _DISCOVERY.search(sentence) and sentence[-1] in ".!"
    ]
    subjects = [stems(_DISCOVERY.sub("", each.quote)) for each in found]
    for indices in cluster(subjects, lambda one, other: jaccard(one, other) >= 0.5):
        group = [found[index] for index in indices]
        fact = min((local(each.quote, each.session) for each in group), key=len)
        shared = frozenset.intersection(*(subjects[index] for index in indices))
        terms = tuple(word for word in re.findall(r"\w+", fact) if stems(word) & shared)
        note = Note(
            text=f"Found in earlier sessions: {code(fact, 240)}",
            topic=fact,
            why=_WHY + "starts out knowing it.",
            said_by=(terms,),
        )
        said = "(?is)" + "".join(f"(?=.*{re.escape(term)})" for term in terms[:6])
        yield Candidate(
            key=f"fact:{' '.join(sorted(subjects[indices[0]]))}",
            kind="knowledge",
            title=f"The agent keeps finding out the same thing: {code(fact, 90)}",
            occurrences=tuple(group),
            summary="The agent works out one fact about the project again in each session.",
            spent_on="finding it out",
            root_cause="What one session finds is gone in the next.",
            trigger="a task depends on this fact",
            matcher=Matcher(hit=(Pattern(event="reply", subject=f"{said}.*{_DISCOVERY.pattern}"),)),
            plans=(note,),
            weight=0.6,
        )


def detect(corpus: Corpus) -> Iterator[Candidate]:
    yield from _searches(corpus)
    yield from _late_reads(corpus)
    yield from _discoveries(corpus)

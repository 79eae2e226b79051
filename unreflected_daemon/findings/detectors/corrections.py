"""User corrections, grouped across sessions by their subject."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from unreflected_daemon.findings.candidate import (
    Candidate,
    Corpus,
    Occurrence,
    calls_after,
    count_sessions,
    local,
)
from unreflected_daemon.findings.drafts.plans import Guard, Note, Plan
from unreflected_daemon.findings.matcher import Matcher, Pattern
from unreflected_daemon.findings.objections import (
    INSTRUCTS,
    LONGEST,
    REVERTED,
    Correction,
    corrections_in,
    describe,
    is_refused,
    main_step,
)
from unreflected_daemon.findings.shell import Step, mentions, starts_with
from unreflected_daemon.sessions.model import Prompt, ToolCall
from unreflected_daemon.support.quoting import code, plain, slug, verbatim, verbatim_command
from unreflected_daemon.support.words import cluster, jaccard, stems, words_pattern

_STANDING = re.compile(
    r"\b(?:from now on|in this (?:repo|project|codebase)|we (?:use|never|always|already have)"
    r"|there(?:'s| is) already|the existing|i (?:already )?told you)\b",
    re.I,
)
_EXISTS = re.compile(r"\balready (?:have|has|an?|exists?)\b|\bthe existing\b", re.I)
_OVERLOOKED = "The agent wrote its own without looking for what the project already has."
_UNWRITTEN = (
    "The agent follows this once it is told, and the next session starts without having been told."
)
_WHY = "The agent reads it at the start of every session, so the user need not say it again."
_TAGS = "$#!"
_SHORT = 12  # words


def _alike(one: frozenset[str], other: frozenset[str]) -> bool:
    """Tags are `$` a stopped command, `#` a name from the code, and `!` a word seldom typed."""
    shared = one & other
    tags = Counter(word[0] for word in shared if word[0] in _TAGS)
    one, other = (frozenset(word for word in each if word[0] not in _TAGS) for each in (one, other))
    common = len(one & other)
    if tags["#"] or tags["!"] or (tags["$"] and common):
        return True
    if common == 1:
        return max(len(one), len(other)) <= 2
    return common > 1 and (
        jaccard(one, other) >= 0.3 or common * 3 >= 2 * min(len(one), len(other))
    )


def _replacement(correction: Correction) -> tuple[Step, Step] | None:
    """The command that was stopped, and the other program that then did its job."""
    wrong = main_step(correction.call)
    for _, call in calls_after(correction.session, correction.position, 3):
        right = main_step(call)
        named = right and right.program in correction.sentence.lower()
        if wrong and right and named and right.job == wrong.job and right.program != wrong.program:
            return wrong, right
    return None


def _acts(correction: Correction) -> list[str]:
    """What the user did to a call, as opposed to said about it."""
    return [
        each for each in correction.signals if each.startswith(("interrupt", "refus", REVERTED))
    ]


def _occurrence(correction: Correction) -> Occurrence:
    session, position, sentence, signals, undone, _ = correction
    acts = _acts(correction)
    before = ""
    if correction.call and signals and not any(act.startswith("refused") for act in acts):
        before = f"after {describe(correction.call, session)}, "
    story = f"{before}the user {''.join(f'{act} and ' for act in acts)}said {code(sentence, 200)}"
    story += "" if sentence[-1] in ".!?" else "."
    story += " The agent conceded." if "was conceded to be right" in signals else ""
    story += " The change was reverted." if "had the change reverted" in signals else ""
    cost = (undone,) if undone is not None and signals else ()
    return Occurrence(
        session=session, index=position, quote=verbatim(sentence), story=story, cost=cost
    )


def _is_plain(group: list[Correction]) -> bool:
    """Whether the corrections are so short that one shared word is their subject."""
    return any(len(each.subject) <= 4 for each in group)


def _clearest(group: list[Correction]) -> Correction:
    """The one that reads most like a rule, and most like the others."""
    return max(
        group,
        key=lambda each: (
            not each.sentence.endswith("?"),
            bool(INSTRUCTS.search(each.sentence)),
            not re.search(r"\b(?:[Yy]ou|I|again)\b", each.sentence),
            sum(jaccard(each.subject, other.subject) for other in group[:30]),
        ),
    )


def _occasion(group: list[Correction]) -> str:
    """The call that the user stopped each time, if it was always the same."""
    stopped = {
        describe(each.call, each.session) if each.call and _acts(each) else "" for each in group
    }
    return stopped.pop() if len(stopped) == 1 < len(group) else ""


def _in_their_words(
    group: list[Correction], said: str, often: list[str]
) -> tuple[Matcher, tuple[Plan, ...]]:
    after = f", after {occasion}" if (occasion := _occasion(group)) else ""
    keywords = [tuple(f"{word}*" for word in often[:3])] if len(often) > 1 else []
    note = Note(
        text=f"Standing instruction from the user{after}: {code(said, 240)}",
        topic=f"{said} conventions code style",
        why=_WHY,
        said_by=((said,), *keywords),
    )
    common = frozenset.intersection(*(each.subject for each in group))
    subjects = [common] if len(common) > 1 else dict.fromkeys(each.subject for each in group[:12])
    hit = tuple(Pattern(event="prompt", subject=words_pattern(each)) for each in subjects)
    return Matcher(hit=hit), (note,)


def _other_program(wrong: Step, right: Step, said: str) -> tuple[Matcher, tuple[Plan, ...]]:
    note = Note(
        text=f"Use {code(right.program)}, not {code(wrong.program)}: {code(right.shape)} in place"
        f" of {code(wrong.shape)}.",
        topic=f"{said} conventions commands",
        why=_WHY,
        said_by=((said,), (right.program, wrong.program), (f"use {right.program}",)),
    )
    verbs = ("install", "i", "ci", "add") if wrong.job == "install" else ()
    forms = dict.fromkeys((wrong.shape, *(f"{wrong.program} {verb}" for verb in verbs)))
    refused = "|".join(starts_with(form.split()) for form in forms)
    matcher = Matcher(
        hit=(Pattern(event="call", kind="shell", subject=refused),),
        exposed=(Pattern(event="call", kind="shell", subject=mentions(right.shape)),),
    )
    return matcher, (
        note,
        Guard(name=f"refuse-{slug(wrong.shape)}", pattern=refused, message=note.text),
    )


def _causes(group: list[Correction]) -> Iterator[str]:
    for each in group:
        yield f"routine:{' '.join(sorted(each.subject))}"
        if _EXISTS.search(each.sentence):
            yield f"overlooked:{each.session.id}"
        if step := main_step(each.call):
            yield f"refused:{step.shape}"
        if swap := _replacement(each):
            yield f"avoid:{swap[0].program}"


def _candidate(group: list[Correction]) -> Candidate:
    clearest = _clearest(group)
    said = plain(local(clearest.sentence, clearest.session), 240)
    swap = next(filter(None, map(_replacement, group)), None)
    counts = Counter(word for each in group for word in sorted(each.subject))
    often = [word for word, count in counts.most_common() if count * 2 > len(group) > 1]
    matcher, plans = _other_program(*swap, said) if swap else _in_their_words(group, said, often)
    behaved = any(each.signals for each in group)
    is_clear = (
        swap or _occasion(group) or ((len(often) > 1 or _is_plain(group)) and "?" not in said)
    )
    lasting = swap is not None or any(_STANDING.search(each.sentence) for each in group)
    for_now = f"If it recurs, add the user's words to the instructions: {code(said, 240)}"
    return Candidate(
        key=f"correction:{' '.join(sorted(group[0].subject))}",
        kind="correction",
        title=f"The user corrects the agent: {code(said, 90)}",
        occurrences=tuple(map(_occurrence, group)),
        summary="The user had to tell the agent how things are done here.",
        spent_on="work that the user then stopped or objected to",
        root_cause=_OVERLOOKED if _EXISTS.search(clearest.sentence) else _UNWRITTEN,
        trigger="a new session meets the same choice",
        matcher=matcher,
        plans=plans,
        for_now=None if swap else for_now,
        weight=1.6 if behaved else 1.0,
        causes=frozenset(_causes(group)),
        portable=True,
        least_sessions=2 if behaved and is_clear else 3,
        notable_alone=behaved and lasting,
    )


def _refusals(corpus: Corpus) -> Iterator[Candidate]:
    """One command refused in several sessions says enough, even with no word of why."""
    refused: dict[str, list[Occurrence]] = defaultdict(list)
    allowed: dict[str, set[str]] = defaultdict(set)
    for session in corpus.attended:
        for index, call in enumerate(session.events):
            if type(call) is not ToolCall or not (step := main_step(call)):
                continue
            if is_refused(call):
                story = f"the user refused {describe(call, session)}."
                quote = verbatim_command(call.target)
                refused[step.shape].append(
                    Occurrence(
                        session=session, index=index, quote=quote, story=story, cost=(index,)
                    )
                )
            else:
                allowed[step.shape].add(session.id)
    for shape, occurrences in refused.items():
        text = f"Do not run {code(shape)} unless the user asks for it."
        why = "The agent stops proposing a command that the user does not want."
        usually_fine = len(allowed[shape]) >= count_sessions(occurrences)
        yield Candidate(
            key=f"refused:{shape}",
            kind="correction",
            title=f"The user keeps refusing {code(shape)}",
            occurrences=tuple(occurrences),
            summary=f"The agent proposes {code(shape)}, and the user says no.",
            spent_on="calls that were refused",
            root_cause="Nothing tells the agent that this command is unwelcome here.",
            trigger=f"the agent thinks that {code(shape)} is the next step",
            matcher=Matcher(hit=(Pattern(event="call", kind="shell", subject=mentions(shape)),)),
            plans=(Note(text=text, topic="commands", why=why, said_by=((shape, "not"),)),),
            causes=frozenset({f"avoid:{shape.split()[0]}", f"refused:{shape}"}),
            echo=True,
            portable=True,
            benign="the user allows it at least as often as not" if usually_fine else None,
        )


def _tagged(correction: Correction, everyday: set[str], unwelcome: set[str]) -> frozenset[str]:
    subject = correction.subject
    if not correction.signals:
        return subject
    step = main_step(correction.call)
    rare = {word for word in subject - everyday if len(word) > 3 and len(subject) <= _SHORT}
    # Among the words of another script, one in Latin letters is a name from the code.
    foreign = sum(not word.isascii() and word[0] > "\u024f" for word in subject) * 2 >= len(subject)
    names = re.findall(r"[A-Za-z_]{3,}", correction.sentence) if foreign else ()
    tags = {*(f"!{word}" for word in rare), *(f"#{name.lower()}" for name in names)}
    if REVERTED in correction.signals and correction.call:
        tags.add(f"#{correction.call.target}")
    if step and step.shape in unwelcome:
        tags.add(f"#{step.shape}")
    return subject | {*tags, *([f"${step.shape}"] if step else [])}


def detect(corpus: Corpus) -> Iterator[Candidate]:
    found = [each for session in corpus.attended for each in corrections_in(session)]
    places = {(each.session.id, each.position) for each in found}
    everyday = {
        word
        for session in corpus.attended
        for position, event in enumerate(session.events)
        if type(event) is Prompt and (session.id, position) not in places
        for word in stems(event.text[:LONGEST])
    }
    refusals = list(_refusals(corpus))
    unwelcome = {each.key.partition(":")[2] for each in refusals if not each.benign}
    for indices in cluster([_tagged(each, everyday, unwelcome) for each in found], _alike):
        yield _candidate([found[index] for index in indices])
    yield from refusals

"""Which difference between failure and success the whole history proves to be the cure."""

from __future__ import annotations

import os.path
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from unreflected_daemon.evidence.commands import CHECKS, step_of
from unreflected_daemon.evidence.episodes import named_in
from unreflected_daemon.evidence.observation import Difference, Episode, Observation, Run, Words
from unreflected_daemon.problems.problem import PROOF, Cure, commonest, votes
from unreflected_daemon.problems.signature import Record

_SHORT = 50  # characters; a longer command is mostly of one occasion
# With these a check passes by looking at less, which cures nothing.
_DODGES = re.compile(
    r"-[kptx]$|--?(?:run|grep|filter|package|ignore|deselect|skip|exclude|disable)"
)
_OF_ONE_OCCASION = re.compile(r"[\w*]/|\w\.\w|^\d+$|\s")


class Case(NamedTuple):
    session: str
    episode: Episode
    worked: Run
    message: str


def _count(cases: Sequence[Case]) -> int:
    return len({case.session for case in cases})


def shared_opening(commands: Sequence[Words]) -> Words:
    return tuple(os.path.commonprefix([list(words) for words in commands]))


def without_files(words: Words, kept: Words = ()) -> Words:
    """Up to the files, numbers and messages at its end, which belong to one occasion."""
    named = (*kept, *step_of(words).purpose.split()[:1]) if words else ()
    while len(words) > 1 and words[-1] not in named and _is_occasional(words[-1]):
        words = words[:-1]
    return words


def _is_occasional(word: str) -> bool:
    return word == "--" or ("..." not in word and _OF_ONE_OCCASION.search(word) is not None)


def opening(words: Words, differing: Words) -> Words:
    """The shortest opening of a command that holds the difference and names its purpose.

    Where the program itself is what differs, that is all it takes.
    """
    last = max((n for n, word in enumerate(words, 1) if word in differing), default=0)
    step = step_of(words)
    return words[: last if step.core[0] in differing and last else max(last, step.opening)]


def _usual_opening(commands: list[tuple[str, Words]], differing: Words) -> Words:
    """The opening that most sessions had, and as much more as all of those shared."""
    ((usual, count),) = votes((name, opening(w, differing)) for name, w in commands).most_common(1)
    sessions = len({name for name, _ in commands})
    if count < min(PROOF, sessions):
        return ()
    shared = shared_opening([words for _, words in commands if words[: len(usual)] == usual])
    longer = without_files(shared, differing) if sessions > 1 else ()
    return longer if len(longer) > len(usual) and len(" ".join(longer)) <= _SHORT else usual


def _mostly_works(record: Record, cases: Sequence[Case], is_same: Callable[[Run], bool]) -> bool:
    purposes = {case.episode.failed.purpose for case in cases}
    successes = sum(is_same(run) for purpose in purposes for run in record.successes(purpose))
    return 2 * successes > _count(cases)


def _agreeing(cases: list[Case]) -> list[Case]:
    """Those that took out the likeliest word, and then those that put in the likeliest."""
    for side in ("removed", "added"):
        ballots = [(case, word) for case in cases for word in getattr(case.episode, side)]
        counted = votes((case.session, word) for case, word in ballots)
        blamed = {word for case, word in ballots if named_in(case.message, word)}
        best = max(counted, key=lambda word: (counted[word], word in blamed), default="")
        if counted[best] >= PROOF and 3 * counted[best] >= _count(cases):
            cases = [case for case, word in ballots if word == best]
    return cases


def _in_all(lists: list[Words]) -> Words:
    return tuple(dict.fromkeys(w for w in lists[0] if all(w in other for other in lists)))


def _dodges(episode: Episode) -> bool:
    program = (episode.worked or episode.failed).words[0]
    added = (word for word in episode.added if word != program)
    selects = re.compile(r"[^=]*(?:\w/|::)") if episode.failed.job == "test" else _DODGES
    fewer = any(_DODGES.match(word) or selects.match(word) for word in added)
    return episode.failed.job in CHECKS and not episode.removed and fewer


def _is_whole(case: Case, removed: Words, added: Words) -> bool:
    """Whether the shared change is all that it took, with no argument of its own on top."""
    more = [word for word in case.episode.added if word not in added and word[0] != "-"]
    return len(more) <= len(set(case.episode.removed) - set(removed))


def _is_sole(case: Case, removed: Words, added: Words) -> bool:
    """Whether nothing else changed, but for what the message blames."""
    others = (word for word in case.episode.removed if word not in removed)
    return case.episode.added == added and all(named_in(case.message, word) for word in others)


def _rewording(record: Record, cases: list[Case], failures: list[Case]) -> Cure | None:
    """The change that most share; failing that, the commonest whole change."""
    changes = [(case.session, (case.episode.removed, case.episode.added)) for case in cases]
    ((usual, _),) = votes(changes).most_common(1)
    same = [case for case, (_, change) in zip(cases, changes, strict=True) if change == usual]
    return _shared_change(record, _agreeing(cases), failures) or (
        _shared_change(record, same, failures) if _count(same) >= PROOF else None
    )


def _shared_change(record: Record, cases: list[Case], failures: list[Case]) -> Cure | None:
    removed, added = (
        _in_all([getattr(case.episode, side) for case in cases]) for side in ("removed", "added")
    )
    # One session is enough where the message itself names the one word that was changed.
    blamed = len(removed) <= 2 >= len(added) and any(named_in(cases[0].message, w) for w in removed)
    cases = [case for case in cases if _is_whole(case, removed, added)]
    if not (removed or added) or _count(cases) < (1 if blamed else PROOF):
        return None
    if not blamed and not any(_is_sole(case, removed, added) for case in cases):
        return None  # something else changed each time, and that may have been the cure
    wrong = _usual_opening([(case.session, case.episode.failed.words) for case in cases], removed)
    right = _usual_opening([(case.session, case.worked.words) for case in cases], added)
    shown = bool(wrong and right) and set(removed) <= set(wrong) and set(added) <= set(right)
    banned = opening(wrong, removed) if shown else ()

    def is_same(run: Run) -> bool:
        has_fault = set(removed) <= set(run.words) and set(added).isdisjoint(run.words)
        return has_fault and run.words[: len(banned)] == banned

    if _mostly_works(record, failures, is_same):
        return None
    cure = Cure(difference="words", sessions=_count(cases), removed=removed, added=added)
    steps = (replace(cases[0].worked, words=right),)
    return replace(cure, wrong=wrong, right=right, steps=steps) if shown else cure


def _preparation(_: Record, cases: list[Case], failures: list[Case]) -> Cure | None:
    runs = [
        (case.session, replace(run, unsandboxed=False))
        for case in cases
        for run in reversed(case.episode.prepared)
    ]
    exact = votes(runs)
    # Without what it was given, a bare program says nothing; and each package is another cure.
    general = votes(
        (session, replace(run, words=without_files(run.words)))
        for session, run in runs
        if run.job == "format" or (run.job != "install" and " " in run.purpose)
    )
    counted = general | exact
    best = max(counted, key=lambda run: (counted[run], run.job == "format"))
    # A formatter that made its check pass once will do so again.
    if counted[best] < PROOF and not (best.job == "format" and _count(failures) >= PROOF):
        return None
    names = ("files",) if best.job == "format" and best not in exact else ()
    return Cure(difference="first", sessions=counted[best], steps=(best,), names=names)


def _other_folder(record: Record, cases: list[Case], failures: list[Case]) -> Cure | None:
    ((folder, count),) = votes((c.session, c.worked.folder) for c in cases).most_common(1)
    wrong = commonest(case.episode.failed.folder for case in cases)
    if count < PROOF or _mostly_works(record, failures, lambda run: run.folder == wrong):
        return None
    return Cure(difference="folder", sessions=count, names=(folder,))


def _way_back(_: Record, cases: list[Case], __: list[Case]) -> Cure | None:
    failed = ((case.session, case.episode.failed) for case in cases)
    counted = votes(
        (session, run.words[-1] if run.purpose == "cd" else run.folder) for session, run in failed
    )
    usual = [name for name, n in counted.most_common(3) if n >= PROOF and name[0].isalnum()]
    return Cure(difference="return", sessions=_count(cases), names=tuple(usual))


def _outside(record: Record, cases: list[Case], _: list[Case]) -> Cure | None:
    """It names the commands that the sandbox stopped in several sessions, and often."""
    counted = votes((case.session, case.episode.failed.purpose) for case in cases)
    often = [
        purpose
        for purpose, count in counted.most_common()
        if count >= PROOF and sum(not r.unsandboxed for r in record.successes(purpose)) <= 3 * count
    ]
    return Cure(difference="sandbox", sessions=_count(cases), names=tuple(often[:4]))


def _as_seen(_: Record, cases: list[Case], failures: list[Case]) -> Cure | None:
    """A difference with no particulars. That nothing differed must be the rule to mean anything."""
    difference, count = cases[0].episode.difference, _count(cases)
    proven = count >= PROOF and (difference != "nothing" or 2 * count >= _count(failures))
    return Cure(difference=difference, sessions=count) if proven and difference else None


_PROVERS: dict[Difference, Callable[[Record, list[Case], list[Case]], Cure | None]] = {
    "words": _rewording,
    "first": _preparation,
    "folder": _other_folder,
    "return": _way_back,
    "sandbox": _outside,
    "range": _as_seen,
    "indentation": _as_seen,
    "nothing": _as_seen,
}


def _can_cure(observation: Observation, episode: Episode) -> bool:
    """A fault in the code is not cured by running something else in its place."""
    if episode.difference != "words":
        return episode.difference != "nothing" or observation.about in ("code", "test")
    if _dodges(episode) or (observation.about == "code" and episode.removed):
        return False
    return observation.about not in ("test", "rule") and not observation.label


def proven_cure(record: Record, observations: Sequence[Observation]) -> Cure | None:
    episodes = [(each, each.episode) for each in observations if each.episode]
    failures = [Case(o.session, e, e.worked or e.failed, o.text) for o, e in episodes]
    usable = [case for case, pair in zip(failures, episodes, strict=True) if _can_cure(*pair)]
    reworded = _count([case for case in failures if case.episode.worked])
    if observations[0].advice:  # the words differ each time, and the table says what they share
        return Cure(difference="words", sessions=reworded) if reworded else None
    found = (
        prove(record, cases, failures)
        for difference, prove in _PROVERS.items()
        if (cases := [case for case in usable if case.episode.difference == difference])
    )
    cure = max(filter(None, found), key=lambda each: each.sessions, default=None)
    edited = _count([case for case in failures if case.episode.difference == "edit"])
    in_code = observations[0].about in ("code", "test")
    # Looking elsewhere cures a missing file only if it is the same other place each time.
    looks = failures[0].episode.failed.job in ("lookup", "read") and not observations[0].means
    if cure and looks and cure.difference == "words" and not (cure.added and cure.removed):
        return None
    return None if cure and in_code and cure.sessions < edited else cure

"""From sessions to a report: detect, merge, criticise, tell and rank."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator

from unreflected_daemon.agents.workspace import Workspace
from unreflected_daemon.findings import critique, detectors
from unreflected_daemon.findings.candidate import Candidate, Corpus, count_sessions
from unreflected_daemon.findings.detectors import primitives
from unreflected_daemon.findings.merging import across_projects, merge_causes
from unreflected_daemon.findings.model import Dropped, Finding, PrimitiveUsage, Report, Scope
from unreflected_daemon.findings.narration import narrate
from unreflected_daemon.support.times import DAY

_HALF_LIFE = 30 * DAY
_MOST_ISOLATED = 3


def _candidates(
    corpora: list[Corpus], detected: list[list[Candidate]], user: Workspace | None
) -> Iterator[tuple[Candidate, Corpus]]:
    """Each candidate with the history that it was found in and the place that its fix goes."""
    shared: dict[str, list[tuple[Candidate, Corpus]]] = defaultdict(list)
    for corpus, found in zip(corpora, detected, strict=True):
        for candidate in merge_causes(critique.split(found)):
            if user and candidate.portable and not candidate.benign:
                shared[candidate.key].append((candidate, corpus))
            else:
                yield candidate, corpus
    for same in shared.values():
        if user is None or len(same) == 1:
            yield same[0]
            continue
        sessions = sorted(
            (s for _, each in same for s in each.sessions), key=lambda s: s.started_at or 0
        )
        yield across_projects([candidate for candidate, _ in same]), Corpus(user, sessions)


def _score(finding: Finding, judged: critique.Judged, latest: float) -> float:
    """Breadth, times the cost of each session, times how recent it is."""
    breadth = len(finding.sessions) + math.sqrt(finding.earlier_sessions)
    cost = 1 + math.log1p((finding.impact.steps or 0) / len(finding.sessions)) / 2
    age = latest - finding.seen_at[-1] if finding.seen_at else 0
    recency = 0.3 + 0.7 * math.pow(0.5, max(age, 0) / _HALF_LIFE)
    return judged.candidate.weight * breadth * cost * recency * (0.3 if judged.stopped else 1)


def _usage(corpora: list[Corpus], in_scope: Collection[str]) -> PrimitiveUsage:
    used: Counter[str] = Counter()
    missing: Counter[str] = Counter()
    unused: set[str] = set()
    for workspace, sessions in corpora:
        part = primitives.usage(
            Corpus(workspace, [each for each in sessions if each.id in in_scope])
        )
        used.update(part.used)
        missing.update(part.missing)
        unused.update(part.unused)
    return PrimitiveUsage(
        dict(used.most_common()), tuple(sorted(unused - set(used))), dict(missing)
    )


def analyse(
    corpora: list[Corpus],
    scope: Scope,
    in_scope: Collection[str],
    *,
    project: str | None,
    user: Workspace | None = None,
    detect: Callable[[list[Corpus]], list[list[Candidate]]] = detectors.detect,
) -> Report:
    """Detects over the whole history, so that ids and remedies do not depend on the scope.

    With `user`, a problem that several projects share gets one fix in that workspace.
    """
    sessions = [session for corpus in corpora for session in corpus.sessions]
    times = sorted(session.started_at for session in sessions if session.started_at is not None)
    scored, rejected = [], []
    for candidate, corpus in _candidates(corpora, detect(corpora), user):
        if not any(each.session.id in in_scope for each in candidate.occurrences):
            continue
        verdict = critique.judge(candidate, corpus.sessions)
        if isinstance(verdict, critique.Judged):
            finding = narrate(verdict, corpus.workspace, in_scope)
            scored.append((-_score(finding, verdict, times[-1] if times else 0), finding))
        elif verdict.reason:
            dropped = Dropped(candidate.title, verdict.reason)
            rejected.append((-count_sessions(candidate.occurrences), dropped))
    ranked = [finding for _, finding in sorted(scored, key=lambda pair: (pair[0], pair[1].id))]
    isolated = [finding for finding in ranked if not finding.recurring]
    slight = "Seen on one occasion only, and ranked below the other isolated issues."
    return Report(
        project=project,
        scope=scope,
        findings=(*(each for each in ranked if each.recurring), *isolated[:_MOST_ISOLATED]),
        dropped=(
            *dict.fromkeys(dropped for _, dropped in sorted(rejected, key=lambda pair: pair[0])),
            *(Dropped(finding.title, slight) for finding in isolated[_MOST_ISOLATED:]),
        ),
        blind_spots=critique.blind_spots(
            corpora, [each for each in sessions if each.id in in_scope]
        ),
        primitives=_usage(corpora, in_scope),
        session_times=tuple(times),
    )

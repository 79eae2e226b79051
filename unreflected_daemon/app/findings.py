"""Problems on their way through the ledger, the advice and the gate. Logs and sessions alike."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from unreflected_daemon.advice.choice import describe, propose
from unreflected_daemon.app.ages import written
from unreflected_daemon.app.analysis import Analysis
from unreflected_daemon.app.offers import Offer
from unreflected_daemon.app.proposals import accepted_for
from unreflected_daemon.app.recognition import covers, recognises
from unreflected_daemon.app.records import Records, Sources
from unreflected_daemon.app.verdicts import verdict_on
from unreflected_daemon.evidence.observation import Words
from unreflected_daemon.fixes.ledger import stored
from unreflected_daemon.fixes.model import Entry
from unreflected_daemon.fixes.presence import in_force
from unreflected_daemon.problems import ranking
from unreflected_daemon.problems.problem import KINDS, Problem, problem_of
from unreflected_daemon.problems.signature import Signature
from unreflected_daemon.report import story
from unreflected_daemon.report.model import Dropped, Finding, Lead
from unreflected_daemon.support.times import day
from unreflected_daemon.verify import gate
from unreflected_daemon.verify.claims import check_claim
from unreflected_daemon.verify.verdict import Verdict

# Among more sessions than this, what happened once is noise.
FEW_SESSIONS = 5
_MOST_ISOLATED = 3


def settled(entry: Entry) -> str | None:
    """Why a problem is not offered, where no verdict is needed to tell."""
    if entry.attempts and (step := entry.attempts[-1].unfinished):
        return (
            f"`fix {step}` was interrupted. `unreflected fix apply {entry.id}` completes the fix, "
            f"and `unreflected fix undo {entry.id}` removes it."
        )
    if entry.state == "dismissed":
        return f"You dismissed it. `unreflected fix undo {entry.id}` brings it back."
    return None


def _standing(entry: Entry, verdict: Verdict) -> str:
    state = {"working": "is working", "not_working": "is not working"}.get(verdict.name)
    return (
        f"Fix {entry.id} was applied on {day(entry.attempts[-1].applied_at)}, and"
        f" {state or 'it is too early to tell if it works'}: {verdict.counts}."
    )


class Past(NamedTuple):
    """What the ledger holds on a problem."""

    name: str  # under the ledger's id, the next fix joins the entry of one that failed or is gone
    entry: Entry | None = None
    remark: str | None = None
    closed: bool = False  # it is not to be offered


class Assessment:
    """Gathers what one or more analyses have to offer."""

    def __init__(
        self,
        records: Records,
        entries: list[Entry],
        sources: Sources = (),
        *,
        whole: bool = False,
        every: bool = False,
    ) -> None:
        """With `whole`, every session in `sources` counts as the one project's.

        With `every`, no isolated issue is left out, so that any id that was printed is found.
        """
        self._every = every
        self._records, self._entries = records, entries
        self._sources, self._whole = sources, whole and bool(sources)
        self._ranked: list[tuple[tuple[object, ...], Offer]] = []
        self._doubted: list[tuple[int, Dropped]] = []
        self._leads: list[Lead] = []

    @property
    def offers(self) -> list[Offer]:
        """Best first."""
        ranked = [offer for _, offer in sorted(self._ranked, key=lambda pair: pair[0])]
        once = [o for o in ranked if o.finding and not (o.finding.recurring or o.entry.is_lesson)]
        once = [o for o in once if o.finding and o.finding.author == "code"]
        return [offer for offer in ranked if self._every or offer not in once[_MOST_ISOLATED:]]

    @property
    def leads(self) -> tuple[Lead, ...]:
        return tuple(sorted(self._leads, key=lambda lead: -len(lead.sessions)))

    @property
    def dropped(self) -> tuple[Dropped, ...]:
        ranked = sorted(self._doubted, key=lambda pair: -pair[0])
        return tuple(dict.fromkeys(dropped for _, dropped in ranked))

    def add(
        self,
        analysis: Analysis,
        project: str | None,
        problems: Sequence[Problem],
        in_scope: Collection[str],
        most: int | None = None,
    ) -> int:
        """Stops once `most` fixes are offered, and tells how many problems it did not reach."""
        setting = story.Setting(analysis.by_id, in_scope, analysis.unit)
        tells_isolated = len(in_scope) <= FEW_SESSIONS or analysis.unit == "log" or self._every
        replaced, explained = self._add_proposed(analysis, project, setting)
        for number, problem in enumerate(problems):
            if most and sum(offer.fix is not None for _, offer in self._ranked) >= most:
                return len(problems) - number
            count = len(problem.sessions)
            gives_way = problem.doubt or problem.form == "note"
            is_explained = gives_way and any(covers(each, problem) for each in explained)
            if is_explained or not any(name in in_scope for name in problem.sessions):
                continue
            if by := replaced.get(analysis.id_of(problem)):
                self._drop(problem, f"A model's finding, {by}, replaces it.")
            elif problem.doubt == "unexplained":
                self._leads.append(story.lead(describe(problem).title, problem, setting))
            elif problem.doubt:
                self._doubted.append((count, story.dropped(describe(problem).title, problem)))
            elif count > 1 or tells_isolated:
                self._assess(analysis, project, problem, setting)
        return 0

    def _recognises(self, entry: Entry, problem: Problem) -> bool:
        parts = self._records.parts_of
        return recognises(entry, problem, lambda: (s for p in parts(entry) for s in p.sessions))

    def _known(self, name: str, project: str | None, problem: Problem) -> Entry | None:
        is_lesson = problem.form == "note"
        live = [
            entry
            for entry in reversed(self._entries)
            if entry.state != "undone"
            and entry.is_lesson == is_lesson
            and entry.applies_in(project)
        ]
        same = (entry for entry in live if entry.id == name)
        alike = (entry for entry in live if self._recognises(entry, problem))
        return next(same, None) or next(alike, None)

    def past(self, name: str, project: str | None, problem: Problem, analysis: Analysis) -> Past:
        here = analysis.workspace.root
        if not (entry := self._known(name, project, problem)):
            return Past(name)
        if reason := settled(entry):
            return Past(entry.id, entry, reason, closed=True)
        name, entry = entry.id, in_force(entry, here)
        if not (entry and entry.attempts):
            return Past(name, entry, f"Fix {name} was applied, but is no longer in place.")
        verdict = verdict_on(entry, entry.attempts[-1], self._records, here)
        return Past(name, entry, _standing(entry, verdict), verdict.name != "not_working")

    def _assess(
        self, analysis: Analysis, project: str | None, problem: Problem, setting: story.Setting
    ) -> None:
        if not problem.exposed:
            counted = problem_of(analysis.record, problem.form, problem.signature)
            problem = replace(problem, exposed=counted.exposed)
        name, entry, remark, closed = self.past(analysis.id_of(problem), project, problem, analysis)
        if closed:
            self._drop(problem, remark or "")
            return
        tried_at = entry.attempts[-1].applied_at if entry and entry.attempts else None
        workspace = analysis.workspaces_of(problem.sessions)[0]
        proposal = propose(problem, workspace, written, tried_at)
        checked = gate.check(proposal, workspace, analysis.has_worked)
        tried = {attempt.fix.artifact for attempt in entry.attempts} if entry else set()
        checked = checked._replace(fixes=tuple(f for f in checked.fixes if f.artifact not in tried))
        finding = story.tell(name, problem, checked, setting)
        if problem.form == "note" and describe(problem).drafts and not finding.fix and not entry:
            self._drop(problem, finding.no_fix_reason or "")
            return
        self._offer(finding, remark, project, problem, analysis)

    def _add_proposed(
        self, analysis: Analysis, project: str | None, setting: story.Setting
    ) -> tuple[dict[str, str], list[Signature]]:
        """A model's findings. Gives the ids that they replace, and what they cover."""
        replaced, explained = dict[str, str](), []
        for one in accepted_for(self._records.shelves, project, analysis) if project else ():
            problem = one.problem(analysis)
            if not any(name in setting.in_scope for name in problem.sessions):
                continue
            past = self.past(one.id, project, problem, analysis)
            if past.closed:
                dropped = Dropped(one.claim.title, past.remark or "")
                self._doubted.append((len(problem.sessions), dropped))
            else:
                places = analysis.workspaces_of(problem.sessions)
                checked = check_claim(one.claim, places, self._has_worked(analysis))
                finding = story.tell(past.name, problem, checked, setting)
                finding = story.retell(finding, one.claim, one.cites, setting)
                self._offer(finding, past.remark, project, problem, analysis)
            if not (past.entry and past.entry.state == "dismissed"):
                names = (*(one.claim.replaces or ()), past.name)
                replaced |= dict.fromkeys(names, past.name)
                explained.append(one.signature)
        return replaced, explained

    def _has_worked(self, analysis: Analysis) -> Callable[[Words], bool]:
        """Logs run no commands, so for them the project's sessions tell."""
        if analysis.unit == "session":
            return analysis.has_worked
        return self._records.history(analysis.workspace.root)[1][0].analysis.has_worked

    def _offer(
        self,
        finding: Finding,
        remark: str | None,
        project: str | None,
        problem: Problem,
        analysis: Analysis,
    ) -> None:
        adjustment = " ".join(filter(None, (remark, finding.adjustment))) or None
        projects = (project,) if project else finding.projects
        finding = replace(finding, adjustment=adjustment, projects=projects)
        offer = Offer(
            self._entry_for(finding, project, problem), finding.fix, finding, self._records
        )
        self._ranked.append((_rank(finding, problem, analysis), offer))

    def _drop(self, problem: Problem, reason: str) -> None:
        self._doubted.append((len(problem.sessions), Dropped(describe(problem).title, reason)))

    def _entry_for(self, finding: Finding, project: str | None, problem: Problem) -> Entry:
        """As the ledger would know it. Its attempts show `apply` if another run came first."""
        entry = Entry(
            id=finding.id,
            project=project,
            title=finding.title,
            kind=finding.kind if finding.author == "model" else KINDS[problem.form],
            signature=problem.signature,
            seen_in=finding.projects,
            source=self._sources[0] if self._sources else None,
            more_sources=self._sources[1:],
            whole_source=self._whole,
        )
        known = stored(entry, self._entries)
        return replace(entry, attempts=known.attempts) if known else entry


def _rank(finding: Finding, problem: Problem, analysis: Analysis) -> tuple[object, ...]:
    """Facts about the project, then the agent's slips, then what has stopped, then trifles."""
    if analysis.unit == "log":  # lessons come ranked, after a model's
        return (not finding.recurring,)
    latest = analysis.observed[-1].at or 0
    is_slip = problem.observations[-1].about == "slip"
    weight = ranking.weight(problem, latest) * (1 if finding.fix else 0.5)
    stopped = ranking.clean_run(problem) > 0
    return not finding.recurring, finding.trifle, stopped, is_slip, -weight, finding.id

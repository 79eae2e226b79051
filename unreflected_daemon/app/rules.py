"""`rules`, without its printing: every instruction with its age, its price and its state."""

from __future__ import annotations

import functools
import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from unreflected_daemon.advice import audit
from unreflected_daemon.advice.conduct import Deeds
from unreflected_daemon.advice.instructions import Instruction, instructions_of
from unreflected_daemon.advice.proposal import Proposal
from unreflected_daemon.advice.rule import STATES, Audit, Judgement, Rule
from unreflected_daemon.agents.drafts import Check, Draft
from unreflected_daemon.agents.workspace import Document
from unreflected_daemon.app.ages import written
from unreflected_daemon.app.contents import Contents
from unreflected_daemon.app.offers import Offer
from unreflected_daemon.app.records import Part, Records, Sources
from unreflected_daemon.fixes.ledger import load_ledger, stored
from unreflected_daemon.fixes.model import Entry
from unreflected_daemon.problems.ranking import CHARACTERS_A_TOKEN
from unreflected_daemon.support import paths
from unreflected_daemon.support.quoting import code
from unreflected_daemon.verify import gate

ID_LENGTH = 8  # a file may hold thousands of rules, so these are longer than a finding's
# Characters. Drafting a fix reads its whole file, so in a huge one only the worst rules get one.
_DRAFTING = 2_000_000


def _tokens(text: str) -> int:
    return round(len(text) / CHARACTERS_A_TOKEN)


def _distinct(documents: Iterable[Document]) -> dict[str, Document]:
    """By real path, since agents may know one file by two names, or read only its opening."""
    found: dict[str, Document] = {}
    for each in documents:
        real = os.path.realpath(each.path)
        found[real] = max(found.get(real, each), each, key=lambda one: len(one.text))
    return found


class _Auditor:
    """A file is judged by the sessions of those agents that load it."""

    def __init__(self, part: Part) -> None:
        self._part, self._workspaces = part, part.workspaces
        self._contents = Contents(part.workspace.root)
        self._deeds = functools.cache(self._deeds_of)
        self._copies: Counter[str] = Counter()
        self._shown = functools.cache(part.workspace.shown)
        self.drafts: dict[str, Draft] = {}
        self.loaded = _distinct(each for place in part.workspaces for each in place.instructions)

    def _deeds_of(self, agents: frozenset[str]) -> Deeds:
        own = {each.id for each in self._part.summaries if each.agent in agents}
        return Deeds([each for each in self._part.analysis.observed if each.id in own])

    def _setting(self, path: str) -> audit.Setting:
        place = self._part.workspace
        real = os.path.realpath(path)
        agents = frozenset(w.agent for w in self._workspaces if real in _distinct(w.instructions))
        is_own = paths.is_within(path, place.root) and not paths.is_within(path, place.agent_home)
        is_gone = self._contents.is_gone if is_own else None
        return audit.Setting(place, self._deeds(agents) if agents else None, is_gone)

    def _proven(self) -> dict[audit.Place, Judgement]:
        """What takes more than the instruction itself to see. Harm is that of an agent it tells."""
        analysis, found = self._part.analysis, dict[audit.Place, Judgement]()
        for place in self._workspaces[::-1]:
            found |= audit.duplicates(place)
        harms = (
            pair
            for problem in analysis.problems
            if audit.may_have_culprit(problem)
            for place in analysis.workspaces_of(problem.sessions)[::-1]
            for pair in audit.harmful(problem, analysis.observed, place.instructions, written)
        )
        by_harm = sorted(harms, key=lambda pair: len(pair[1].sessions))
        found |= {(each.document.path, each.line): verdict for each, verdict in by_harm}
        real = functools.cache(os.path.realpath)
        return {(real(path), line): each for (path, line), each in found.items()}

    def rule(self, instruction: Instruction, since: float | None, judgement: Judgement) -> Rule:
        """Its id lasts while the line moves, and is the same in every clone."""
        path = instruction.document.path
        name = f"{self._part.analysis.identity}\0{self._shown(path)}\0{instruction.text}"
        self._copies[name] += 1
        digest = hashlib.sha256(f"{name}\0{self._copies[name]}".encode(errors="replace"))
        rule = Rule(
            id=digest.hexdigest()[:ID_LENGTH],
            path=path,
            line=instruction.line,
            text=instruction.text,
            since=since,
            tokens=_tokens(instruction.text),
            state=judgement.state,
            reason=judgement.reason,
            sessions=judgement.sessions,
            signature=judgement.signature,
        )
        if judgement.draft:
            self.drafts[rule.id] = judgement.draft
        return rule

    def rules(self) -> Iterator[Rule]:
        places, proven = self._workspaces, self._proven()
        later = _distinct(each.document for place in places for each in place.on_demand)
        read = later | self.loaded
        for real, document in read.items():
            setting = self._setting(document.path)
            for each in instructions_of(document):
                since, known = written(each), proven.get((real, each.line))
                yield self.rule(each, since, known or audit.judge(each, since, setting))
        # Where an agent reads part of a file, its reason is the one for the rest.
        asides = sorted((a for p in places[::-1] for a in p.unloaded), key=lambda a: a.line)
        for real, aside in {os.path.realpath(a.document.path): a for a in asides}.items():
            verdict = Judgement("unloaded", f"{aside.reason}.")
            last = len(read[real].text.rstrip("\n").split("\n")) if real in read else 0
            for each in instructions_of(aside.document):
                if each.line > last:
                    yield self.rule(each, written(each), verdict)

    def with_fix(self, rule: Rule) -> Rule:
        draft, views = self.drafts[rule.id], self._workspaces
        place = next((each for each in views if each.instruction(rule.path)), views[0])
        runs = (tuple(draft.command.split()),) if isinstance(draft, Check) else ()
        proposal = Proposal(title="", cause="", trigger="", drafts=(draft,), recommends=runs)
        fixes = gate.check(proposal, place, self._part.analysis.has_worked).fixes
        return replace(rule, fix=next(iter(fixes), None))


def _dismissed(part: Part) -> set[str]:
    entries = (each for each in load_ledger() if each.state == "dismissed")
    return {each.id for each in entries if each.applies_in(part.project)}


def audit_rules(part: Part, records: Records) -> Audit:
    records.warn(notice for place in part.workspaces for notice in place.warnings)
    auditor, place, dismissed = _Auditor(part), part.workspace, _dismissed(part)
    rules = sorted(auditor.rules(), key=lambda r: (STATES.index(r.state), -len(r.sessions)))
    budget = _DRAFTING
    for at, rule in enumerate(rules):
        if rule.id in dismissed:
            rules[at] = replace(rule, dismissed=True)
        elif rule.id in auditor.drafts and budget > 0:
            rules[at] = auditor.with_fix(rule)
            budget -= len(document.text) if (document := place.document(rule.path)) else 0
    needless = (r for r in rules if r.state in ("stale", "duplicate") and not r.dismissed)
    return Audit(
        root=place.root,
        sessions=len(part.summaries),
        tokens=sum(_tokens(each.text) for each in place.instructions),
        spare=sum(
            r.tokens for r in needless if r.id in auditor.drafts and place.instruction(r.path)
        ),
        rules=tuple(rules),
    )


def page_audit(parts: list[Part], records: Records) -> Audit | None:
    """For a report, which has room for the instructions of one project."""
    if len(parts) != 1 or not (parts[0].project and parts[0].workspace.exists):
        return None
    return audit_rules(parts[0], records)


def rule_offers(name: str, project: str, records: Records, sources: Sources) -> Iterator[Offer]:
    """What `fix` does with a rule's id."""
    (part,) = records.history(project, sources)[1]
    rule = next((each for each in audit_rules(part, records).rules if each.id == name), None)
    if rule is None:
        return
    entry = Entry(
        id=rule.id,
        project=part.project,
        title=f"{code(part.workspace.shown(rule.path))}, line {rule.line}: {rule.reason}",
        kind="error" if rule.signature else "knowledge",
        signature=rule.signature,
        seen_in=(project,),
        source=sources[0] if sources else None,
        more_sources=sources[1:],
        whole_source=bool(sources),
    )
    known = stored(entry, load_ledger())
    attempts = known.attempts if known else ()
    if rule.fix or not attempts:  # else the ledger has its fix, and `history` any stronger one
        yield Offer(replace(entry, attempts=attempts), rule.fix, None, records)

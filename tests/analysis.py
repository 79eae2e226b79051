"""Runs the whole analysis on sessions written by hand."""

from types import SimpleNamespace

from tests.builders import PROJECT, session
from unreflected_daemon.agents.workspace import Document, Workspace
from unreflected_daemon.app.analysis import Analysis
from unreflected_daemon.app.history import review_parts
from unreflected_daemon.app.records import Records
from unreflected_daemon.app.scope import ScopeRequest
from unreflected_daemon.evidence.observe import observe
from unreflected_daemon.problems.ranking import find_problems
from unreflected_daemon.problems.signature import Record
from unreflected_daemon.support.config import Config


def workspace(files=None, root=PROJECT, modified=0, **fields):
    files = files or {}
    documents = [Document(f"{root}/{name}", text, modified) for name, text in files.items() if text]
    return Workspace(
        root=root,
        agent_home=f"/home/dev/.{fields.get('agent', 'claude')}",
        names=tuple(files),
        instructions=tuple(documents),
        **fields,
    )


def daily(count, events, start=0, **fields):
    """A session a day; `events` is given the day's number."""
    return [session(*events(day), day=start + day, **fields) for day in range(count)]


def record_of(sessions):
    return Record([observe(each) for each in sessions])


def part_of(sessions, place=None):
    place, record = place or workspace(), record_of(sessions)
    problems = find_problems(record, place.names, [each.name for each in place.installed])
    analysis = Analysis(place, record.observed, problems, identity=place.root)
    return SimpleNamespace(
        project=place.root,
        workspace=place,
        workspaces=[place],
        analysis=analysis,
        unobserved=[],
        analyse=lambda new: analysis,
        sessions=sessions,
        summaries=sessions,
    )


def review_of(sessions, place=None, last=None):
    """As `history --scope all` does, with the ledger in the test's home folder."""
    parts, records = [part_of(sessions, place)], Records(Config())
    records.parts_of = lambda entry, here=None: parts
    return review_parts(parts[0].project, parts, ScopeRequest("all", last), records)


def report_on(sessions, place=None, last=None):
    return review_of(sessions, place, last).report


def only(sessions, place=None):
    findings = report_on(sessions, place).findings
    assert len(findings) == 1, [each.title for each in findings]
    return findings[0]


def draft(finding):
    return finding.fix.changes[0].draft


def drafts(sessions, place=None):
    return [draft(each) for each in report_on(sessions, place).findings if each.fix]

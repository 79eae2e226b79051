"""Runs the whole analysis on sessions written by hand."""

from tests.builders import PROJECT, session
from unreflected_daemon.agents.workspace import Document, Workspace
from unreflected_daemon.findings.analysis import analyse
from unreflected_daemon.findings.candidate import Corpus
from unreflected_daemon.findings.model import Scope


def workspace(files=None, **fields):
    files = files or {}
    documents = {name: Document(f"{PROJECT}/{name}", text) for name, text in files.items()}
    return Workspace(
        root=PROJECT,
        agent_home=f"/home/dev/.{fields.get('agent', 'claude')}",
        names=tuple(files),
        instructions=tuple(each for name, each in documents.items() if "README" not in name),
        docs=tuple(each for name, each in documents.items() if "README" in name),
        **fields,
    )


def daily(count, events, **fields):
    """A session a day; `events` is given the day's number."""
    return [session(*events(day), day=day, **fields) for day in range(count)]


def report_on(sessions, place=None, in_scope=None):
    ids = {each.id for each in in_scope or sessions}
    scope = Scope(
        name="all", sessions=len(ids), available=len(sessions), start=None, end=None, reason=""
    )
    return analyse([Corpus(place or workspace(), sessions)], scope, ids, project=PROJECT)


def only(sessions, place=None):
    findings = report_on(sessions, place).findings
    assert len(findings) == 1, [each.title for each in findings]
    return findings[0]


def draft(finding):
    return finding.fix.changes[0].draft

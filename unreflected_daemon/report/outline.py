"""The full report as a row of blocks, which the text and Markdown renderers only dress."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from unreflected_daemon.report import wording
from unreflected_daemon.report.model import Finding, Report, Trend
from unreflected_daemon.report.wording import Origin
from unreflected_daemon.support.quoting import span
from unreflected_daemon.support.text import shorten
from unreflected_daemon.support.times import day

_QUOTES, _LONGEST_QUOTE = 3, 200  # the page and the JSON have every quote, whole
_BAR = 24


class Block(NamedTuple):
    kind: Literal[
        "warning", "headline", "section", "action", "prose", "aside", "item", "verbatim", "command"
    ]
    text: str
    lead: str = ""  # our own words, which stand out before the text


def warnings(report: Report) -> list[Block]:
    return [Block("warning", line, wording.UNREAD) for line in report.unread]


def of_report(report: Report, origin: Origin) -> Iterator[Block]:
    yield from warnings(report)
    yield Block("headline", wording.headline(report))
    if wider := wording.wider_look(report):
        yield Block("prose", wider)
    yield Block("section", "Scope")
    yield Block("prose", f"{wording.coverage(report)}. {report.scope.reason}")
    if report.trend:
        yield from _trend(report.trend)
    if not report.scope.sessions:
        return
    yield from _overview(report)
    yield Block("section", "Corrective Actions")
    if not report.findings:
        yield Block("prose", "None needed.")
    for number, finding in enumerate(report.findings, 1):
        yield from of_finding(finding, report.project, report.scope.sessions, f"{number}. ")
        yield from applying(finding, origin)
    yield Block("section", "Self-Criticism")
    for title, lines in wording.self_criticism(report):
        yield from (Block("prose", "", title), *_items(lines))


def _items(lines: Iterable[str]) -> list[Block]:
    return [Block("item", line) for line in lines]


def _overview(report: Report) -> Iterator[Block]:
    for title, recurring in (("Recurring Patterns", True), ("Isolated Issues", False)):
        entries = [
            Block("item", _entry(finding, report), f"{number}.")
            for number, finding in enumerate(report.findings, 1)
            if finding.recurring == recurring
        ]
        yield from (Block("section", title), *(entries or [Block("prose", wording.none(report))]))
    if report.leads:
        yield from (Block("section", "Leads"), *_items(wording.leads(report)))
        yield Block("prose", wording.leads_hint(report))
    if report.fixes:
        yield Block("section", "Applied Fixes")
        yield from _items(f"{each.title}. {wording.outcome(each)}." for each in report.fixes)
    yield Block("section", "Primitive Usage Summary")
    for title, names in wording.primitive_usage(report):
        yield Block("prose", ", ".join(names), title)


def _entry(finding: Finding, report: Report) -> str:
    facts = [wording.share(finding, report.scope.sessions), *wording.reach(finding, report.project)]
    return f"{finding.title} ({', '.join([*wording.byline(finding), *facts])})"


def _trend(trend: Trend) -> Iterator[Block]:
    yield from (Block("section", "Trend"), Block("prose", trend.summary))
    if peak := max((point.sessions for point in trend.points), default=0):
        rows = ["from        sessions  mention  failed   █ failed  ▒ mention  · other"]
        for point in trend.points:
            counts = (point.failures, point.mentions, point.sessions)
            failed, met, every = (-(-count * min(peak, _BAR) // peak) for count in counts)
            bar = ("█" * failed).ljust(met, "▒").ljust(every, "·")
            figures = f"{point.sessions:8}  {point.mentions:7}  {point.failures:6}"
            rows.append(f"{day(point.start)}  {figures}   {bar}".rstrip())
        yield Block("verbatim", "\n".join(rows))


def of_finding(
    finding: Finding, project: str | None, analyzed: int | None = None, number: str = ""
) -> Iterator[Block]:
    """`analyzed` is the number of sessions in scope, and paths are shown relative to `project`."""
    title = f"{finding.title} ({wording.share(finding, analyzed)})"
    yield Block("action", title, f"{number}[{wording.label(finding)}]")
    facts = [finding.kind, *wording.byline(finding), *wording.reach(finding, project)]
    yield Block("aside", " · ".join([f"id {finding.id}", *facts]))
    yield Block("prose", finding.what_happened, "What happened")
    if finding.evidence:
        yield Block("prose", "", "Evidence")
    for item in finding.evidence[:_QUOTES]:
        quote = span(shorten(item.quote, _LONGEST_QUOTE))
        yield Block("item", f"{quote} ({span(wording.citation(item))})")
    yield Block("prose", finding.impact.text, "Impact")
    yield Block("prose", finding.root_cause, "Root cause")
    if finding.model_note:
        yield Block("prose", finding.model_note, wording.MODEL_NOTE)
    yield from _fix(finding, project)
    yield Block("prose", f"{finding.risk.level}. {finding.risk.text}", "Recurrence risk")
    if finding.adjustment:
        yield Block("prose", finding.adjustment, "Adjusted in self-criticism")


def _fix(finding: Finding, project: str | None) -> Iterator[Block]:
    if finding.fix is None:
        yield Block("prose", wording.no_fix(finding), "Proposed fix")
        return
    yield Block("prose", wording.ARTIFACTS[finding.fix.artifact], "Proposed fix")
    for change in finding.fix.changes:
        yield Block("prose", wording.where(change, project), "Where")
        if change.draft:
            yield Block("verbatim", change.draft, "Draft content")
    yield from (Block("prose", line) for line in wording.untried(finding.fix))
    if finding.model_draft:
        yield Block("verbatim", finding.model_draft, wording.MODEL_DRAFT)
    yield Block("prose", finding.fix.why, "Why this works")


def applying(finding: Finding, origin: Origin) -> list[Block]:
    command = wording.apply_command(finding, origin)
    return [Block("command", command, "Apply")] if command else []

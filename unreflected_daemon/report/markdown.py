"""The report as Markdown, in which foreign text can make no link, image, tag or heading."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from unreflected_daemon.report import wording
from unreflected_daemon.report.model import Finding, Report, Trend
from unreflected_daemon.support.quoting import longest_backticks, span
from unreflected_daemon.support.text import inert, inert_block, shorten
from unreflected_daemon.support.times import day

# Besides CommonMark's own marks: mathematics, mentions and bare addresses, which forges act on.
_MARKUP = re.compile(r"[\\`*_\[\]<>#|&~$@]|:(?=//)|(?<=www)\.|^[-+=]", re.IGNORECASE)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")
_QUOTES = 5


def render_report(report: Report, origin: wording.Origin, *, empty: str | None = None) -> str:
    """`empty` says why there is no history to report on."""
    blocks = [f"# Session history of {_line(wording.subject(report, origin))}"]
    blocks += _prose(empty) if empty else _report(report, origin)
    return "\n\n".join(blocks) + "\n"


def _line(text: str) -> str:
    pieces = (
        span(piece) if is_code else _MARKUP.sub(r"\\\g<0>", piece)
        for piece, is_code in wording.spans(inert(text.replace("\n", " ").strip()))
    )
    return _LIST_NUMBER.sub(r"\1\\\2", "".join(pieces))


def _prose(text: str, lead: str = "") -> list[str]:
    first, *rest = [_line(paragraph) for paragraph in wording.paragraphs(text)] or [""]
    return [f"**{lead}**: {first}".rstrip() if lead else first, *rest]


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {_line(line)}" for line in lines)


def _fenced(text: str) -> str:
    """From the first column, so that the source can be copied as well as the rendered page."""
    fence = "`" * max(3, longest_backticks(text) + 1)
    return "\n".join((fence, inert_block(text).strip("\n"), fence))


def _report(report: Report, origin: wording.Origin) -> Iterator[str]:
    numbered = list(enumerate(report.findings, 1))
    yield f"**{wording.headline(report)}.** {wording.wider_look(report) or ''}".rstrip()
    yield "## Scope"
    yield from _prose(f"{wording.coverage(report)}. {report.scope.reason}")
    if report.trend:
        yield from _trend(report.trend)
    if not report.scope.sessions:
        return
    for title, recurring, nothing in (
        ("Recurring Patterns", True, wording.NO_RECURRING),
        ("Isolated Issues", False, wording.NO_ISOLATED),
    ):
        chosen = [_entry(n, each, report) for n, each in numbered if each.recurring == recurring]
        yield from (f"## {title}", "\n".join(chosen) or nothing)
    if report.leads:
        yield from ("## Leads", wording.LEADS, _bullets(wording.leads(report)))
    yield "## Primitive Usage Summary"
    yield _bullets(
        f"{title}: {', '.join(names)}" for title, names in wording.primitive_usage(report)
    )
    yield "## Corrective Actions"
    if not numbered:
        yield wording.NO_ACTIONS
    for number, finding in numbered[: wording.MOST_ACTIONS]:
        label, title = wording.action_title(finding, report.scope.sessions).split(" ", 1)
        yield f"### {number}. {label} {_line(title)}"
        yield from _action(finding, report.project)
        if command := wording.apply_command(finding, origin):
            yield from _prose(span(command), "Apply")
    if len(numbered) > wording.MOST_ACTIONS:
        yield "The others are listed above; `--format html` and `--json` have them in full."
    yield "## Self-Criticism"
    for heading, lines in wording.self_criticism(report):
        yield from (f"**{heading}**", _bullets(lines))


def _trend(trend: Trend) -> Iterator[str]:
    yield from ("## Trend", *_prose(trend.summary))
    rows = [
        f"| {day(point.start)} | {point.sessions} | {point.mentions} | {point.failures} |"
        for point in trend.points
    ]
    if rows:
        yield "\n".join(["| from | sessions | mention it | failed |", "|---|--:|--:|--:|", *rows])


def _entry(number: int, finding: Finding, report: Report) -> str:
    facts = [wording.share(finding, report.scope.sessions), *wording.reach(finding, report.project)]
    entry = f"- **{number}.** {_line(finding.title)} ({_line(', '.join(facts))})"
    if finding.evidence and number <= wording.MOST_ACTIONS:
        entry += f": {_line(span(shorten(finding.evidence[0].quote, 120)))}"
    return entry


def _action(finding: Finding, project: str | None) -> Iterator[str]:
    yield _line(" · ".join([f"id `{finding.id}`", finding.kind, *wording.reach(finding, project)]))
    yield from _prose(finding.what_happened, "What happened")
    if finding.evidence:
        yield "**Evidence**:"
        yield "\n".join(
            f"- {_line(wording.occasion(item) or item.session)}: "
            + (f"{_line(span(item.context))} → " if item.context else "")
            + f"{_line(span(item.quote))} ({_line(span(wording.citation(item)))})"
            for item in finding.evidence[:_QUOTES]
        )
    yield from _prose(finding.impact.text, "Impact")
    yield from _prose(finding.root_cause, "Root cause")
    if finding.model_note:
        yield from _prose(finding.model_note, wording.MODEL_NOTE)
    if finding.fix is None:
        yield from _prose(wording.no_fix(finding), "Proposed fix")
    else:
        yield from _prose(wording.ARTIFACTS[finding.fix.artifact], "Proposed fix")
        for change in finding.fix.changes:
            yield f"- **Where**: {_line(wording.where(change, project))}"
            if change.draft:
                yield from ("- **Draft content**:", _fenced(change.draft))
        if finding.model_draft:
            yield from (f"- **{wording.MODEL_DRAFT}**:", _fenced(finding.model_draft))
        yield f"- **Why this works**: {_line(finding.fix.why)}"
    yield from _prose(f"{finding.risk.level}. {finding.risk.text}", "Recurrence risk")
    if finding.adjustment:
        yield from _prose(finding.adjustment, "Adjusted in self-criticism")

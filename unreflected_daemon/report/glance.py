"""The report, or one finding, cut to what fits the rows of a terminal."""

from __future__ import annotations

from collections.abc import Sequence

from unreflected_daemon.report import charts, wording
from unreflected_daemon.report.model import Applied, Evidence, Finding, Report
from unreflected_daemon.report.terminal import (
    BOLD,
    CYAN,
    DIM,
    GREEN,
    RED,
    YELLOW,
    Terminal,
    cells,
    clip,
)
from unreflected_daemon.report.wording import Origin
from unreflected_daemon.support.text import plural
from unreflected_daemon.verify.verdict import Exposure

_MOST_FINDINGS, _MOST_OTHERS = 5, 3  # however tall the terminal: more would not be read
_MOST_QUOTES = 3
_MARGIN = 8  # an id and two spaces
_SLACK = 16  # columns that wrapping at a word may leave empty
_SPARK, _LEVELS = 12, "▁▂▃▄▅▆▇"  # a full block would touch the line above
_MARKS = {"working": ("✓", GREEN), "not_working": ("✗", RED), "too_early": ("…", DIM)}


def summary(report: Report, origin: Origin, screen: Terminal, rows: int) -> list[str]:
    """The best finding is shown whatever the room."""
    top = _top(report, origin, screen)
    for findings in range(_MOST_FINDINGS, 0, -1):
        for others in range(_MOST_OTHERS, 0, -1):
            lines = [*top, *_findings(report, findings, screen), *_others(report, others, screen)]
            lines += _further(report, screen)
            if _height(lines, screen) <= rows:
                return lines
    return lines


def _height(lines: Sequence[str], screen: Terminal) -> int:
    return sum(map(screen.rows, lines))


def _top(report: Report, origin: Origin, screen: Terminal) -> list[str]:
    lines = []
    if report.unread:
        more = f" (and {len(report.unread) - 1} more)" if report.unread[1:] else ""
        warning = screen.prose(report.unread[0], lead=f"{wording.UNREAD}{more}:", style=YELLOW)
        lines += [*warning[:3], ""]
    scope = report.scope
    place = [wording.dates(scope.start, scope.end), wording.subject(report, origin)]
    part = f"{scope.available} in all" if scope.sessions < scope.available else ""
    lines.append(screen.paint(clip(wording.headline(report), screen.width), BOLD))
    lines.append(screen.paint(clip(" · ".join(filter(None, [*place, part])), screen.width), DIM))
    if not scope.is_plain:
        lines += screen.prose(scope.reason, style=DIM)[:2]
    return lines + (screen.prose(report.trend.summary)[:4] if report.trend else [])


def _titled(name: str, title: str, screen: Terminal) -> list[str]:
    """At most two rows."""
    first, *rest = screen.prose(
        clip(title, 2 * (screen.width - _MARGIN) - _SLACK), _MARGIN, style=BOLD
    )
    return [screen.paint(name.ljust(_MARGIN), CYAN) + first[_MARGIN:], *rest[:1]]


def _spark(exposures: Sequence[Exposure], screen: Terminal) -> str:
    """The sessions that could have met a problem, oldest first: the more did, the taller."""
    return "".join(
        screen.paint(
            _LEVELS[-(-run.hit * (len(_LEVELS) - 1) // run.exposed)], RED if run.hit else DIM
        )
        for run in charts.runs(exposures, _SPARK)
    )


def _facts(finding: Finding, count: str, screen: Terminal) -> str:
    trend = _spark(finding.exposures, screen) + " " * (_SPARK - len(finding.exposures))
    facts = " · ".join([*wording.byline(finding), count, *wording.costs(finding.impact)[:2]])
    return f"{' ' * _MARGIN}{trend}  {clip(facts, screen.width - _MARGIN - _SPARK - 2)}"


def _findings(report: Report, most: int, screen: Terminal) -> list[str]:
    lines = []
    for finding in report.findings[:most]:
        count = wording.share(finding, report.scope.sessions)
        count += f", +{finding.earlier_sessions} earlier" if finding.earlier_sessions else ""
        fix = clip(wording.fix_in_brief(finding, report.project), screen.width - _MARGIN)
        lines += ["", *_titled(finding.id, finding.title, screen), _facts(finding, count, screen)]
        lines.append(" " * _MARGIN + screen.paint(fix, GREEN if finding.fix else DIM))
    if rest := report.findings[most:]:
        lines.append(screen.paint(f"and {plural(len(rest), 'more finding')}", DIM))
    return lines


def _tailed(mark: str, style: str, title: str, tail: str, screen: Terminal) -> str:
    room = screen.width - _MARGIN - cells(tail) - 2
    title = clip(title, room)
    title += " " * (room - cells(title))
    return f"{screen.paint(mark.ljust(_MARGIN), style)}{title}  {screen.paint(tail, DIM)}"


def _fixed(fix: Applied, screen: Terminal) -> list[str]:
    mark, style = _MARKS[fix.verdict.name]
    title = clip(fix.title, screen.width - _MARGIN - 2)
    return [
        f"{screen.paint(fix.id.ljust(_MARGIN), CYAN)}{screen.paint(mark, style)} {title}",
        *screen.prose(wording.outcome(fix), _MARGIN + 2, style=style),
    ]


def _others(report: Report, most: int, screen: Terminal) -> list[str]:
    """Fixes that have a verdict, and leads."""
    judged = [fix for fix in report.fixes if fix.verdict.name != "too_early"]
    fixes = [line for fix in judged[:most] for line in _fixed(fix, screen)]
    if rest := len(report.fixes) - len(judged[:most]):
        count = plural(rest, "applied fix", "applied fixes")
        fixes.append(screen.paint(f"{'and ' * bool(fixes)}{count}: unreflected fix list", DIM))
    leads = [
        _tailed("lead", YELLOW, lead.title, plural(len(lead.sessions), "session"), screen)
        for lead in report.leads[:most]
    ]
    if leads:
        more = f"{len(report.leads) - most} more. " if report.leads[most:] else ""
        leads += screen.prose(more + wording.leads_hint(report), _MARGIN, style=DIM)
    return [line for group in (fixes, leads) if group for line in ("", *group)]


def _further(report: Report, screen: Terminal) -> list[str]:
    one = "--show ID for one finding, " * bool(report.findings)
    hint = f"Add {one}--full for the report, --open for the page."
    return ["", *screen.prose(hint, style=DIM)]


def next_step(report: Report, origin: Origin, screen: Terminal) -> list[str]:
    for finding in report.findings:
        if command := wording.apply_command(finding, origin):
            return [f"{screen.paint('Next:', BOLD)} {screen.paint(command, CYAN)}"]
    wider = wording.wider_look(report)
    return screen.prose(wider, lead="Next:") if wider else []


def card(finding: Finding, count: str, screen: Terminal, rows: float) -> list[str]:
    """A finding's title and one quote; with more `rows`, its cause and further quotes."""
    head = [*_titled(finding.id, finding.title, screen), _facts(finding, count, screen)]
    newest = finding.evidence[::-1][:_MOST_QUOTES]
    first, *others = [_quote(item, finding.title, screen) for item in newest] or [[]]
    lines, said = [*head, "", *first], list[str]()
    # What does not fit is left out; the reason for having no fix matters most.
    for text in (
        not finding.fix and wording.no_fix(finding),
        finding.adjustment,
        finding.root_cause,
    ):
        note = ["", *screen.prose(text, _MARGIN)] if text else []
        if len(lines) + len(said) + len(note) <= rows:
            said[:0] = note
    for quote in others:
        if len(lines) + len(said) + len(quote) <= rows:
            lines += quote
    return lines + said


def _quote(item: Evidence, title: str, screen: Terminal) -> list[str]:
    """Words that the title has are not said again."""
    is_log = item.source.endswith(item.session.removeprefix("./"))
    place = f"{item.session}:{item.line}" if is_log else wording.occasion(item) or item.session
    room = screen.width - _MARGIN
    lines = [" " * _MARGIN + screen.paint(clip(place, room), DIM)]
    lines += [" " * _MARGIN + clip(f"$ {item.context}", room)] * bool(item.context)
    if (quote := item.quote.strip("-* \n")) not in title:
        quote = clip(quote, 2 * room - _SLACK)
        lines += screen.prose(quote, _MARGIN, lead=">", lead_style=YELLOW, style=YELLOW)[:2]
    return lines

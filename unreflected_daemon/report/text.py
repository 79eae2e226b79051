"""The report for a terminal: a summary that fits one screen, then every section."""

from __future__ import annotations

from collections.abc import Iterator

from unreflected_daemon.report import wording
from unreflected_daemon.report.model import Finding, Report, Trend
from unreflected_daemon.report.terminal import BOLD, CYAN, DIM, RED, YELLOW, Terminal, clip
from unreflected_daemon.report.wording import Origin
from unreflected_daemon.support.text import plural
from unreflected_daemon.support.times import day

_SCREEN = 23  # lines; the command that was typed takes one more
_QUOTES, _CRITICISMS = 3, 8
_QUOTE_WIDTH, _BAR = 200, 24
_RISK_STYLES = {"HIGH": RED, "MEDIUM": YELLOW, "LOW": DIM}
_Numbered = list[tuple[int, Finding]]


def render_report(report: Report, origin: Origin, *, width: int = 80, colour: bool = False) -> str:
    return "\n".join(_report(report, origin, Terminal(width, colour))) + "\n"


def render_finding(
    finding: Finding,
    *,
    number: int | None = None,
    analyzed: int | None = None,
    project: str | None = None,
    drafts: bool = True,
    width: int = 80,
    colour: bool = False,
) -> str:
    """One action, with no final line feed.

    `analyzed` is the number of sessions in scope, and paths are shown relative to `project`.
    `drafts=False` is for a caller that shows a diff instead.
    """
    screen = Terminal(width, colour)
    title = f"{number}. " * (number is not None) + wording.action_title(finding, analyzed)
    return "\n".join([screen.paint(title, BOLD), *_action(finding, project, drafts, screen)])


def _report(report: Report, origin: Origin, screen: Terminal) -> Iterator[str]:
    numbered = list(enumerate(report.findings, 1))
    actions, rest = numbered[: wording.MOST_ACTIONS], numbered[wording.MOST_ACTIONS :]
    yield from _summary(report, origin, screen)
    yield from screen.heading("Scope")
    yield from screen.prose(f"{wording.coverage(report)}.\n{report.scope.reason}")
    if report.trend:
        yield from _trend(report.trend, screen)
    if not report.scope.sessions:
        return
    yield from screen.heading("Recurring Patterns")
    yield from _index(report, actions, True, screen) or [wording.NO_RECURRING]
    yield from screen.heading("Isolated Issues")
    yield from _index(report, actions, False, screen) or [wording.NO_ISOLATED]
    if report.leads:
        yield from (*screen.heading("Leads"), screen.paint(wording.LEADS, DIM))
        yield from (f"- {clip(line, screen.width - 2)}" for line in wording.leads(report))
    yield from screen.heading("Primitive Usage Summary")
    for title, names in wording.primitive_usage(report):
        yield from screen.prose(", ".join(names), lead=f"{title}:")
    yield from screen.heading("Corrective Actions")
    if not actions:
        yield wording.NO_ACTIONS
    for number, finding in actions:
        yield ""
        yield screen.paint(
            f"{number}. {wording.action_title(finding, report.scope.sessions)}", BOLD
        )
        yield from _action(finding, report.project, True, screen)
        if command := wording.apply_command(finding, origin):
            yield from ("", f"   {screen.paint('Apply:', BOLD)} {screen.paint(command, CYAN)}")
    if rest:
        yield from screen.heading("Also Found")
        yield from (_one_line(number, each, report, screen) for number, each in rest)
        yield screen.paint("--format html and --json have these in full.", DIM)
    yield from _self_criticism(report, screen)
    if actions:
        # In a terminal, this is the part that is left on the screen.
        yield from screen.heading("Next")
        yield screen.paint(wording.headline(report), BOLD)
        yield from (_one_line(number, each, report, screen) for number, each in actions[:3])
        yield from _next_step(report, origin, screen)


def _summary(report: Report, origin: Origin, screen: Terminal) -> list[str]:
    period = wording.dates(report.scope.start, report.scope.end)
    facts = " · ".join(filter(None, (period, wording.subject(report, origin))))
    lines = [
        screen.paint(clip(wording.headline(report), screen.width), BOLD),
        screen.paint(clip(facts, screen.width), DIM),
    ]
    if report.trend:
        lines += ["", *screen.prose(report.trend.summary)[:5]]
    ending = _next_step(report, origin, screen)
    for number, finding in enumerate(report.findings, 1):
        entry = _in_brief(number, finding, report, screen)
        if len(lines) + len(entry) + len(ending) >= _SCREEN:
            lines.append(f"   …and {len(report.findings) - number + 1} more below.")
            break
        lines += entry
    return lines + ending


def _in_brief(number: int, finding: Finding, report: Report, screen: Terminal) -> list[str]:
    facts = (
        wording.share(finding, report.scope.sessions),
        *wording.costs(finding.impact)[:1],
        wording.fix_in_brief(finding, report.project),
    )
    risk = f"{finding.risk.level} risk"
    detail = screen.paint(clip(f"· {' · '.join(facts)}", screen.width - len(risk) - 4), DIM)
    title = screen.prose(clip(finding.title, 2 * screen.width - 20), lead=f"{number}.")
    return ["", *title, f"   {screen.paint(risk, _RISK_STYLES[finding.risk.level])} {detail}"]


def _next_step(report: Report, origin: Origin, screen: Terminal) -> list[str]:
    for number, finding in enumerate(report.findings, 1):
        if command := wording.apply_command(finding, origin):
            offer = f"See fix {number} as a diff, and choose whether to apply it:"
            return ["", *screen.prose(offer), f"  {screen.paint(command, CYAN)}"]
    wider = wording.wider_look(report)
    return ["", *screen.prose(wider or "Add `--open` to read this in a browser.")]


def _trend(trend: Trend, screen: Terminal) -> Iterator[str]:
    yield from screen.heading("Trend")
    peak = max((point.sessions for point in trend.points), default=0)
    if not peak:
        yield from screen.prose(trend.summary)
        return
    yield screen.paint("from        sessions  mention  failed   █ failed  ▒ mention  · other", DIM)
    for point in trend.points:
        failed, met, every = (
            -(-count * min(peak, _BAR) // peak)
            for count in (point.failures, point.mentions, point.sessions)
        )
        bar = screen.paint("█" * failed, RED) + "▒" * (met - failed)
        bar += screen.paint("·" * (every - met), DIM)
        counts = f"{point.sessions:8}  {point.mentions:7}  {point.failures:6}"
        yield f"{day(point.start)}  {counts}   {bar}".rstrip()


def _index(report: Report, actions: _Numbered, recurring: bool, screen: Terminal) -> list[str]:
    lines = []
    chosen = [(number, each) for number, each in actions if each.recurring == recurring]
    for number, finding in chosen:
        lines += screen.prose(finding.title, lead=f"{number:2}.", lead_style="")
        share = wording.share(finding, report.scope.sessions)
        facts = " · ".join([share, *wording.reach(finding, report.project)])
        lines += screen.prose(facts, 4, style=DIM)
        for item in finding.evidence[:1]:
            lines.append(f"    {screen.paint('> ' + clip(item.quote, screen.width - 6), DIM)}")
    if more := sum(each.recurring == recurring for each in report.findings) - len(chosen):
        lines.append(f"{more} {'more ' * bool(chosen)}under Also Found.")
    return lines


def _one_line(number: int, finding: Finding, report: Report, screen: Terminal) -> str:
    tail = f"{len(finding.sessions)}/{report.scope.sessions} {finding.id}"
    title = clip(f"{number}. {finding.title}", screen.width - len(tail) - 2)
    return f"{title}  {screen.paint(tail, DIM)}"


def _action(finding: Finding, project: str | None, drafts: bool, screen: Terminal) -> Iterator[str]:
    def part(title: str, text: str) -> list[str]:
        first, *others = wording.paragraphs(text) or [""]
        lines = ["", *screen.prose(first, 3, lead=f"{title}:")]
        return lines + [line for other in others for line in ("", *screen.prose(other, 3))]

    facts = [f"id {finding.id}", finding.kind, *wording.reach(finding, project)]
    yield from screen.prose(" · ".join(facts), 3, style=DIM)
    yield from part("What happened", finding.what_happened)
    if finding.evidence:
        yield from part("Evidence", "")
        yield from _evidence(finding, screen)
    yield from part("Impact", finding.impact.text)
    yield from part("Root cause", finding.root_cause)
    if finding.model_note:
        yield from part(wording.MODEL_NOTE, finding.model_note)
    if finding.fix is None:
        yield from part("Proposed fix", wording.no_fix(finding))
    else:
        yield from part("Proposed fix", wording.ARTIFACTS[finding.fix.artifact])
        for change in finding.fix.changes:
            yield from screen.prose(wording.where(change, project), 3, lead="Where:")
            if change.draft and (drafts or change.action == "manual"):
                yield from screen.prose("", 3, lead="Draft content:")
                yield from screen.verbatim(change.draft)
        if finding.model_draft:
            yield from screen.prose("", 3, lead=f"{wording.MODEL_DRAFT}:")
            yield from screen.verbatim(finding.model_draft)
        yield from screen.prose(finding.fix.why, 3, lead="Why this works:")
    yield from part("Recurrence risk", f"{finding.risk.level}. {finding.risk.text}")
    if finding.adjustment:
        yield from part("Adjusted in self-criticism", finding.adjustment)


def _evidence(finding: Finding, screen: Terminal) -> Iterator[str]:
    for item in finding.evidence[:_QUOTES]:
        yield f"   - {clip(wording.occasion(item) or item.session, screen.width - 5)}"
        if item.context:
            yield f"     {clip(item.context, screen.width - 5)}"
        quote = clip(item.quote, _QUOTE_WIDTH)
        yield from screen.prose(quote, 5, lead=">", lead_style=YELLOW, style=YELLOW)
        yield f"     {screen.paint(wording.citation(item), DIM)}"


def _self_criticism(report: Report, screen: Terminal) -> Iterator[str]:
    yield from screen.heading("Self-Criticism")
    for title, lines in wording.self_criticism(report):
        yield screen.paint(f"{title}:", BOLD)
        for line in lines[:_CRITICISMS]:
            yield from screen.prose(line, lead="-", lead_style="")
        if len(lines) > _CRITICISMS:
            yield f"- {plural(len(lines) - _CRITICISMS, 'other')}, in --format html and --json."

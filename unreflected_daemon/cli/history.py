"""`unreflected history`: find what keeps going wrong in past sessions, and draft the fixes."""

from __future__ import annotations

import argparse
import contextlib
import io
import os
import sys

from msgspec.structs import replace

from unreflected_daemon.app.applied import applied_fixes
from unreflected_daemon.app.history import UNREAD_CODES, Review, review_history
from unreflected_daemon.app.records import Records
from unreflected_daemon.app.scope import ScopeRequest
from unreflected_daemon.cli.consult import add_with_option, consult
from unreflected_daemon.cli.model_options import add_model_options, chosen_model, show_prompts
from unreflected_daemon.cli.output import is_interactive, print_json, warn
from unreflected_daemon.cli.progress import progress_bar
from unreflected_daemon.cli.scope_options import add_scope_options, scope_request
from unreflected_daemon.cli.screen import height, page, screen
from unreflected_daemon.cli.source_option import add_source_option
from unreflected_daemon.report import glance, markdown, outline, saving, text, wording
from unreflected_daemon.report.model import Report
from unreflected_daemon.report.terminal import Terminal
from unreflected_daemon.report.wording import Origin
from unreflected_daemon.support import paths
from unreflected_daemon.support.config import ModelSettings, load_config
from unreflected_daemon.support.errors import Notice, UserError
from unreflected_daemon.support.text import inert, inert_block

_AROUND = 3  # rows: the question, the next step, and the shell's prompt


def configure(parser: argparse.ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group()
    which.add_argument("project", nargs="?", metavar="PROJECT", help="default: the one you are in")
    which.add_argument("--all", action="store_true", help="every project")
    add_source_option(parser)
    add_scope_options(parser)
    output = parser.add_argument_group("output")
    form = output.add_mutually_exclusive_group()
    form.add_argument("--format", choices=saving.SUFFIXES, help="default: text, or FILE's kind")
    form.add_argument(
        "--json", action="store_const", dest="format", const="json", help="--format json"
    )
    extent = output.add_mutually_exclusive_group()
    extent.add_argument("--summary", action="store_true", help="one screen, as on a terminal")
    extent.add_argument("--full", action="store_true", help="all of it, as in a pipe or a file")
    extent.add_argument("--show", metavar="ID", help="one finding in full")
    output.add_argument("-o", "--output", metavar="FILE", help="write the report to a private file")
    output.add_argument("--open", action="store_true", help="show the report in a browser")
    add_with_option(parser)
    add_model_options(parser)


def _destination(args: argparse.Namespace) -> tuple[str | None, str]:
    """The file to write, if any, and the format."""
    target = paths.absolute(args.output) if args.output not in (None, "-") else None
    if target and os.path.realpath(target) in map(os.path.realpath, args.sources):
        raise UserError(f"{inert(target)}: is the transcript being read; choose another -o FILE")
    form = args.format or saving.format_of(target) or ("html" if args.open else "text")
    if args.summary and (form != "text" or target or args.open):
        raise UserError("--summary: only for text on stdout; files and other formats are complete")
    return target, form


def run(args: argparse.Namespace) -> int:
    request, sources = scope_request(args), args.sources
    # An id is found whichever scope printed it, and a model is given all that fits.
    if (args.show or args.reader) and not any(request):
        request = ScopeRequest(name="all")
    target, form = _destination(args)
    everywhere = args.all or (sources and args.project is None)
    project = None if everywhere else paths.resolve_project(args.project)

    config = load_config()
    with progress_bar("Reading sessions") as progress:
        records = Records(config, progress=progress)
        records.history(project, sources)
    if args.reader:
        consult(args, records, request, ["session"])
        if args.show_prompt:
            return 0
    review = review_history(project, request, records, sources, every=bool(args.show))
    report = replace(review.report, fixes=applied_fixes(project, records, sources))
    if form == "html" and not args.show:
        from unreflected_daemon.app.rules import page_audit

        report = replace(report, audit=page_audit(records.history(project, sources)[1], records))
    notices = records.warnings
    if args.show_prompt:
        from unreflected_daemon.app.deepen import prompts

        show_prompts(prompts(report), config.model)
        return 0
    if (model := chosen_model(args, config)) and report.findings and not args.reader:
        report = _deepened(report, model, notices)
    review = review._replace(report=_only(args.show, report) if args.show else report)
    # Where the report is read on the terminal, it opens with these itself.
    is_read_here = form == "text" and sys.stdout.isatty() and not (target or args.open)
    warn(each for each in notices if not (is_read_here and each.code in UNREAD_CODES))

    if target or args.open:
        whole = _render(review, form, notices, Origin(None, sources), Terminal(), args.show)
        path = saving.save(whole, target, form, project)
        print(review.empty or f"{wording.headline(report)}.", file=sys.stderr)
        print(f"Wrote {inert(paths.with_tilde(path))}", file=sys.stderr)
        if args.open and not saving.open_in_browser(path):
            warn([Notice("no_browser", path, "no browser could be started; open it yourself")])
        return 0
    # With `--source`, no command takes the folder that it runs in for the project.
    origin = Origin(None if sources and project else paths.resolve_project(None), sources)
    if not review.empty and (args.summary or (is_read_here and not (args.full or args.show))):
        _summarise(review, origin)
    elif form == "text":
        page(_render(review, form, notices, origin, screen(), args.show))
    else:
        print(_render(review, form, notices, origin, screen(), args.show), end="", flush=True)
    if review.empty and form == "json":
        print(review.empty, file=sys.stderr)
    return 0


def _deepened(report: Report, model: ModelSettings, notices: list[Notice]) -> Report:
    from unreflected_daemon.app.deepen import deepen

    if sys.stderr.isatty():
        print("Asking the model about the top findings; --no-model skips this.", file=sys.stderr)
    report, raised = deepen(report, model)
    notices += raised
    return report


def _only(name: str, report: Report) -> Report:
    if found := tuple(each for each in report.findings if each.id == name.strip().lower()):
        return replace(report, findings=found, leads=(), dropped=(), fixes=())
    raise UserError(
        f"--show: no open finding has the id {inert(name)!r} here; name the project and --source"
        " that printed it, or see `unreflected fix list`"
    )


def _summarise(review: Review, origin: Origin) -> None:
    """The one next step is to go through the fixes; or, failing that, a command."""
    terminal = screen()
    print(
        "\n".join(glance.summary(review.report, origin, terminal, height() - _AROUND)), flush=True
    )
    if is_interactive():
        from unreflected_daemon.cli.offer import offer_fixes

        if offer_fixes(review.offers):
            return
    for line in glance.next_step(review.report, origin, terminal):
        print(line)


def _render(
    review: Review,
    form: str,
    notices: list[Notice],
    origin: Origin,
    terminal: Terminal,
    one: str | None,
) -> str:
    """`one` is the id of the only finding that is wanted."""
    report, empty = review.report, review.empty
    if form == "json":
        from unreflected_daemon.report.document import report_document

        absent = [Notice("no_history", report.project, empty)] if empty else []
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            print_json(report_document(report), [*notices, *absent])
        return printed.getvalue()
    if form == "html":
        from unreflected_daemon.report import html

        return html.render_report(report, origin, empty=empty)
    blocks = outline.warnings(report)
    if one:
        blocks += outline.of_finding(report.findings[0], report.project, report.scope.sessions)
        blocks += outline.applying(report.findings[0], origin)
    elif not empty:
        blocks = list(outline.of_report(report, origin))
    if form == "markdown":
        blocks += [outline.Block("prose", empty)] if empty else []
        return markdown.render(wording.subject(report, origin), blocks)
    return (text.render(blocks, terminal) if blocks else "") + (
        f"{inert_block(empty)}\n" if empty else ""
    )

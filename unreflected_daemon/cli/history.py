"""`unreflected history`: find what keeps going wrong in past sessions, and draft the fixes."""

from __future__ import annotations

import argparse
import contextlib
import io
import os
import sys

from unreflected_daemon.app.history import review_history
from unreflected_daemon.app.records import Records
from unreflected_daemon.cli.model_options import add_model_options, chosen_model, show_prompts
from unreflected_daemon.cli.output import is_interactive, print_json, warn
from unreflected_daemon.cli.progress import progress_bar
from unreflected_daemon.cli.scope_options import add_scope_options, scope_request
from unreflected_daemon.cli.screen import screen
from unreflected_daemon.cli.source_option import add_source_option
from unreflected_daemon.report import saving, wording
from unreflected_daemon.report.model import Report
from unreflected_daemon.report.terminal import Terminal
from unreflected_daemon.report.wording import Origin
from unreflected_daemon.support import paths
from unreflected_daemon.support.config import ModelSettings, load_config
from unreflected_daemon.support.errors import Notice, UserError
from unreflected_daemon.support.text import inert, inert_block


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
    output.add_argument("-o", "--output", metavar="FILE", help="write the report to a private file")
    output.add_argument("--open", action="store_true", help="show the report in a browser")
    add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    request = scope_request(args)
    sources = args.sources
    target = paths.absolute(args.output) if args.output not in (None, "-") else None
    if target and os.path.realpath(target) in map(os.path.realpath, sources):
        raise UserError(f"{inert(target)}: is the transcript being read; choose another -o FILE")
    form = args.format or saving.format_of(target) or ("html" if args.open else "text")
    everywhere = args.all or (sources and args.project is None)
    project = None if everywhere else paths.resolve_project(args.project)

    config = load_config()
    with progress_bar("Reading sessions") as progress:
        records = Records(config, progress=progress)
        review = review_history(project, request, records, sources)
    report, notices = review.report, records.warnings
    warn(notices)
    if args.show_prompt:
        from unreflected_daemon.app.deepen import prompts

        show_prompts(prompts(report), config.model)
        return 0
    if (model := chosen_model(args, config)) and report.findings:
        report = _deepened(report, model, notices)

    if target or args.open:
        text = _render(report, form, review.empty, notices, Origin(None, sources), Terminal())
        path = saving.save(text, target, form, project)
        print(review.empty or f"{wording.headline(report)}.", file=sys.stderr)
        print(f"Wrote {inert(paths.with_tilde(path))}", file=sys.stderr)
        if args.open and not saving.open_in_browser(path):
            warn([Notice("no_browser", path, "no browser could be started; open it yourself")])
        return 0
    origin = Origin(paths.resolve_project(None), sources)
    print(_render(report, form, review.empty, notices, origin, screen()), end="", flush=True)
    if review.empty and form == "json":
        print(review.empty, file=sys.stderr)
    if form == "text" and report.findings and is_interactive():
        from unreflected_daemon.cli.offer import offer_fixes

        offer_fixes(review.offers)
    return 0


def _deepened(report: Report, model: ModelSettings, notices: list[Notice]) -> Report:
    from unreflected_daemon.app.deepen import deepen

    if sys.stderr.isatty():
        print("Asking the model about the top findings; --no-model skips this.", file=sys.stderr)
    report, raised = deepen(report, model)
    warn(raised)
    notices += raised
    return report


def _render(
    report: Report,
    form: str,
    empty: str | None,
    notices: list[Notice],
    origin: Origin,
    terminal: Terminal,
) -> str:
    """Each format is imported only when it is wanted."""
    if form == "json":
        from unreflected_daemon.report.document import report_document

        absent = [Notice("no_history", report.project, empty)] if empty else []
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            print_json(report_document(report), [*notices, *absent])
        return printed.getvalue()
    if form == "html":
        from unreflected_daemon.report import html

        return html.render_report(report, origin, empty=empty)
    if form == "markdown":
        from unreflected_daemon.report import markdown

        return markdown.render_report(report, origin, empty=empty)
    if empty:
        return inert_block(empty) + "\n"
    from unreflected_daemon.report import text

    return text.render_report(report, origin, width=terminal.width, colour=terminal.colour)

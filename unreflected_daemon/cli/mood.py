"""`unreflected mood`: write how the past week felt."""

from __future__ import annotations

import argparse
import sys

from unreflected_daemon.cli.given import read_given
from unreflected_daemon.cli.model_options import add_model_options, show_prompts
from unreflected_daemon.cli.output import warn
from unreflected_daemon.cli.progress import progress_bar
from unreflected_daemon.cli.source_option import add_source_option
from unreflected_daemon.llm.errors import ModelError
from unreflected_daemon.llm.recipient import RECIPIENTS, Recipient, recipient
from unreflected_daemon.support import files, paths
from unreflected_daemon.support.config import Config, load_config
from unreflected_daemon.support.errors import UserError
from unreflected_daemon.support.text import inert, plural

TYPE_CHECKING = False  # spares the import of `typing`
if TYPE_CHECKING:
    from unreflected_daemon.app.reflection import Narrator, Reflection, Week


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "project", nargs="?", metavar="PROJECT", help="default: the project you are in"
    )
    add_source_option(parser)
    parser.add_argument("--stdout", action="store_true", help="print it, and write no file")
    author = parser.add_mutually_exclusive_group()
    author.add_argument(
        "--from",
        dest="answer",
        metavar="FILE",
        help="check and use a narrative that a model wrote; - is stdin",
    )
    author.add_argument(
        "--with",
        dest="writer",
        choices=RECIPIENTS,
        help="send your redacted messages to this agent or the [model], to write it",
    )
    add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    from unreflected_daemon.app.reflection import load_week, reflect, submitted

    if args.writer and args.no_model:
        raise UserError("--with asks a model, and --no-model forbids it; leave out one of them")
    if args.answer and args.show_prompt:
        raise UserError("--from sends no prompt; leave out --show-prompt")
    config = load_config()
    warn(config.warnings)
    answer = None if args.answer is None else read_given(args.answer, files.with_line_feeds)
    with progress_bar("Reading sessions") as progress:
        project = paths.resolve_project(args.project)
        week = load_week(project, config.sessions, args.sources, progress)
    warn(week.warnings)
    if args.show_prompt:
        _show_prompt(week, args.writer, config)
        return 0
    reasons: list[str] = []
    if answer is None:
        narrator = None if args.no_model else _narrator(week, args.writer, config)
    else:
        narrator, reasons = submitted(week, answer)
    for reason in reasons:
        _say(f"refused: the narrative {reason}")
    if reasons:
        _say("The plain narrative takes its place.")
    _report(week, reflect(week, narrator, write=not args.stdout), stdout=args.stdout)
    return 1 if reasons else 0


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def _narrator(week: Week, writer: str | None, config: Config) -> Narrator | None:
    from unreflected_daemon.app import narrators
    from unreflected_daemon.app.reflection import Narrator, rewording
    from unreflected_daemon.mood.document import WRITTEN

    if writer is None:
        return rewording(week, config)
    return Narrator(
        WRITTEN, lambda: narrators.write(week.talks, recipient(writer, config.model), _say)
    )


def _show_prompt(week: Week, choice: str | None, config: Config) -> None:
    from unreflected_daemon.app import narrators
    from unreflected_daemon.llm.client import outgoing

    try:
        writer: Recipient | None = recipient(choice, config.model) if choice else None
    except ModelError as error:
        raise UserError(f"--with {choice}: {error}") from None
    if writer:
        prompt = outgoing(narrators.writing_prompt(week.talks, writer))
    else:
        prompt = narrators.rewording_prompt(week.talks, week.now)
    show_prompts([prompt] if week.talks else [], writer.settings if writer else config.model)


def _report(week: Week, reflection: Reflection, *, stdout: bool) -> None:
    from unreflected_daemon.app.reflection_file import reflection_path
    from unreflected_daemon.mood.document import REWORDED, WRITTEN

    warn(reflection.warnings)
    if stdout:
        print(reflection.text, end="")
    else:
        told = plural(len(week.talks), "session") if week.talks else "no sessions"
        how = {REWORDED: ", reworded by the model", WRITTEN: ", told by a model"}
        place = inert(paths.with_tilde(reflection_path(week.project)))
        print(f"Wrote {place}: {told} in the last 7 days{how.get(reflection.label, '')}.")
    if not week.talks:
        _say(
            f"No conversation of the last 7 days is in {inert(week.origin)}."
            " Run this again after one, or name other sessions with --source."
        )

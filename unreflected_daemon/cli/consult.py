"""`--with`, for `history` and `reflect`."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence

from unreflected_daemon.app.records import Records
from unreflected_daemon.app.scope import ScopeRequest
from unreflected_daemon.llm.errors import ModelError
from unreflected_daemon.llm.recipient import RECIPIENTS, recipient
from unreflected_daemon.support.errors import UserError


def add_with_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--with",
        dest="reader",
        choices=RECIPIENTS,
        help="send the brief to this agent, or to the configured model, and add what it finds",
    )


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def consult(
    args: argparse.Namespace, records: Records, request: ScopeRequest, units: Sequence[str]
) -> None:
    """Whatever goes wrong with the model becomes a warning in `records`."""
    from unreflected_daemon.app.briefing import logs_in, sessions_in
    from unreflected_daemon.app.consulting import Consultation
    from unreflected_daemon.app.reading import Subject
    from unreflected_daemon.llm.client import outgoing

    options = vars(args)
    if options.get("all") or options.get("no_model"):
        raise UserError("--with asks a model about one project; leave out --all and --no-model")
    subject = Subject(args.project, options.get("sources", ()), records)
    try:
        model = recipient(args.reader, records.config.model)
        for unit in units:
            names = logs_in(subject) if unit == "log" else sessions_in(subject, request)
            if names and options.get("show_prompt"):
                prompts = Consultation(subject, unit, names, model).prompts()
                print("\n".join(map(outgoing, prompts)), end="")
            elif names:
                records.warn(Consultation(subject, unit, names, model).run(_say))
    except ModelError as error:
        if options.get("show_prompt"):
            raise UserError(f"--with {args.reader}: {error}") from None
        records.warn([error.notice("the report goes on without the model")])
    if options.get("show_prompt"):
        _say("Nothing was sent. Run this again without --show-prompt to send it.")

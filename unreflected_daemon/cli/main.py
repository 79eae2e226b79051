"""`unreflected COMMAND`. Only the module of the command that runs is imported.

A command's module has `configure(parser)` and `run(args) -> int`.
"""

from __future__ import annotations

import importlib
import sys
from collections.abc import Collection, Sequence

from unreflected_daemon import __version__
from unreflected_daemon.cli.boundary import guarded
from unreflected_daemon.cli.parser import Parser
from unreflected_daemon.support.memory import collect_rarely

COMMANDS = {
    "status": "show what awaits reflection, from the daemon's status file",
    "reflect": "work through a project's backlog, one proposal at a time",
    "history": "find what keeps going wrong in past sessions, and draft the fixes",
    "rules": "audit the instruction files: what does harm, is ignored or could go",
    "fix": "apply, undo, dismiss or list fixes",
    "sessions": "list the agents' sessions, or show one",
    "search": "find prompts, commands, errors and replies in past sessions",
    "recall": "say what cured a failed command before, given its output on stdin",
    "mood": "write how the past week felt to memory/context/reflection.md",
    "brief": "print the evidence as plain text, for a model to read",
    "propose": "check a model's answer to a brief, and keep what passes as findings",
    "mark": "record logs as reflected, or a session as reviewed",
    "snooze": "silence nudges for a while",
    "forget": "delete what is stored about a project's sessions, and keep them out",
    "service": "install, remove or inspect the background service",
    "setup": "install skills and a start-of-session hook in an agent",
    "hook": "tell an agent the backlog, or a known cure; `setup` installs this",
    "doctor": "check the set-up, and name the remedy for each problem",
    "demo": "try it all on a small made-up workspace",
    "completion": "print a script that completes both commands in bash, zsh or fish",
}


def build_parser(configured: Collection[str] = COMMANDS, kind: type[Parser] = Parser) -> Parser:
    """The parser, with the arguments of the `configured` commands filled in."""
    parser = kind(
        prog="unreflected",
        description="Notice what your coding agents keep getting wrong, fix it, and see it stop.",
        epilog="New here? Run `unreflected demo`, or `unreflected history` inside a project.",
    )
    parser.add_argument("--version", action="version", version=f"unreflected {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    # Every parser costs start-up time, and the other commands are only needed for the help.
    for name in [name for name in COMMANDS if name in configured] or COMMANDS:
        summary = COMMANDS[name]
        command = commands.add_parser(name, help=summary, description=summary)
        if name in configured:
            module = importlib.import_module(f"unreflected_daemon.cli.{name}")
            module.configure(command)
            command.set_defaults(run=module.run)
    return parser


def _dispatch(argv: Sequence[str]) -> int:
    parser = build_parser(argv[:1])
    args = parser.parse_args(argv)
    if "run" not in args:
        parser.print_help()
        return 0
    code: int = args.run(args)
    return code


def main(argv: Sequence[str] | None = None) -> int:
    collect_rarely()
    return guarded("unreflected", lambda: _dispatch(sys.argv[1:] if argv is None else argv))

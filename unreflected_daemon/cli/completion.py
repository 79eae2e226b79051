"""`unreflected completion`: a script that completes both commands, made from their parsers."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from typing import Any

from unreflected_daemon.cli.parser import Parser

# An argument's name in the help says what it takes.
_FOLDERS = ("DIRECTORY", "PROJECT", "ROOT")
_FILES = ("FILE", "PATH", "LOG")
_HOW = """\
Put the line for your shell in its start-up file:
  ~/.bashrc                   eval "$(unreflected completion bash)"
  ~/.zshrc, with compinit     eval "$(unreflected completion zsh)"
  ~/.config/fish/config.fish  unreflected completion fish | source
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish"))
    parser.epilog, parser.formatter_class = _HOW, argparse.RawDescriptionHelpFormatter


def run(args: argparse.Namespace) -> int:
    import shtab

    from unreflected_daemon.cli import logs, main

    for parser in (main.build_parser(kind=_CompletingParser), logs.build_parser(_CompletingParser)):
        print(shtab.complete(parser, args.shell))
    return 0


class _CompletingParser(Parser):
    """Tells shtab which arguments are paths. argparse has no public list of them to go through."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        _mark_paths(self)


def _mark_paths(container: Any) -> Any:
    """Has a parser or a group mark each path that is added to it, or to a group within it."""
    import shtab

    kinds = dict.fromkeys(_FOLDERS, shtab.DIRECTORY) | dict.fromkeys(_FILES, shtab.FILE)

    def mark(action: argparse.Action) -> argparse.Action:
        if action.nargs != 0 and (kind := kinds.get(str(action.metavar or action.dest).upper())):
            vars(action)["complete"] = kind
        return action

    container.add_argument = _followed_by(mark, container.add_argument)
    container.add_argument_group = _followed_by(_mark_paths, container.add_argument_group)
    container.add_mutually_exclusive_group = _followed_by(
        _mark_paths, container.add_mutually_exclusive_group
    )
    return container


def _followed_by(then: Callable[[Any], Any], first: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments, **options: then(first(*arguments, **options))

"""The argument parser of both commands."""

from __future__ import annotations

import argparse

from unreflected_daemon.support.text import inert

TYPE_CHECKING = False  # spares the import of `typing`
if TYPE_CHECKING:
    from typing import Any, NoReturn


class Parser(argparse.ArgumentParser):
    """Takes no abbreviations, which a new option would break, and starts quickly.

    argparse makes a formatter for each argument that is added, and a formatter imports shutil,
    with three compression libraries, to learn the terminal's width. Only help needs that.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**{"allow_abbrev": False, "formatter_class": _unmeasured, **options})

    def error(self, message: str) -> NoReturn:
        self.exit(
            2, f"{self.format_usage()}{self.prog}: error: {message}\nTry `{self.prog} --help`.\n"
        )

    def refuse(self, unknown: list[str]) -> NoReturn:
        """Name the arguments that nothing took, and the option that may have been meant."""
        import difflib
        import re

        options = re.findall(r"(?:^  |, )(--?\w[\w-]*)", self.format_help(), re.MULTILINE)
        close = difflib.get_close_matches(unknown[0].partition("=")[0], options, n=1)
        meant = f"; did you mean {close[0]}?" if close else ""
        self.error(f"unrecognized arguments: {inert(' '.join(unknown))}{meant}")

    def parse_known_args(self, *args: Any, **options: Any) -> Any:
        """Each subcommand refuses its own, so that the usage and the suggestion are its own."""
        parsed, unknown = super().parse_known_args(*args, **options)
        return self.refuse(unknown) if unknown else (parsed, unknown)

    def format_help(self) -> str:
        if self.formatter_class is _unmeasured:
            self.formatter_class = argparse.HelpFormatter
        return super().format_help()


def _unmeasured(prog: str) -> argparse.HelpFormatter:
    return argparse.HelpFormatter(prog, width=80)

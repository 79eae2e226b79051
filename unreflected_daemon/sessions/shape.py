"""The shape of a command line: which programs it runs, and whose exit code it can hide."""

from __future__ import annotations

import functools
import re
from typing import NamedTuple

from unreflected_daemon.support.shell import commands_of

SEARCHERS = frozenset({"grep", "egrep", "fgrep", "rg", "ag", "ack", "pgrep"})
# Programs whose output is other text on display, so that an error in it is not theirs.
_VIEWERS = SEARCHERS | frozenset(
    re.findall(
        r"\S+",
        "cat bat head tail less more sed awk cut sort uniq wc nl tr tee column jq yq diff ls tree "
        "find fd echo printf cd pwd export set sleep true test which type ps lsof stat file "
        "od xxd hexdump strings zcat journalctl dmesg read printenv date",
    )
)
_VIEWING_VERBS = frozenset(("diff", "log", "logs", "show", "blame", "grep", "view", "status"))
_WRAPPERS = frozenset(("sudo", "time", "env", "command", "timeout", "nice", "xargs"))
_WITH_VERBS = ("git", "gh", "docker", "kubectl")
# After an unknown program, one of these shows it to be a wrapper. The words that are left out are
# the shell's own, or as likely to be a subcommand or an argument, as in `go test` or `rm file`.
_WRAPPABLE = _VIEWERS.union(_WITH_VERBS).difference(
    ("test", "cd", "export", "set", "type", "true", "file", "date")
)
_BEFORE_PROGRAM = re.compile(r"\w+=|[-\d]")  # a variable, or a wrapper's option or number
_COMPOUND = re.compile(r"[|;\n(`=]|&(?!\d)")


class Shape(NamedTuple):
    hides_exit: bool  # a pipe, `||` or `;` follows some command
    only_views: bool  # every program merely displays text
    hidden_views: bool  # so does every program whose exit code is hidden
    programs: tuple[str, ...]
    wrapped: bool  # some program is run through another


def _program(words: tuple[str, ...]) -> tuple[str, bool, bool]:
    """What a simple command runs, whether that only displays text, and whether it is wrapped."""
    wrapped = False
    while words[1:] and (words[0] in _WRAPPERS or _BEFORE_PROGRAM.match(words[0])):
        wrapped, words = wrapped or words[0] in _WRAPPERS, words[1:]
    program = words[0].rpartition("/")[2]
    is_known = program in _VIEWERS or program in _WITH_VERBS
    if not is_known and words[1:] and words[1] in _WRAPPABLE:
        program, words, wrapped = words[1], words[1:], True
    verbs = words[1:5] if program in _WITH_VERBS else words[1:2]
    return program, program in _VIEWERS or not _VIEWING_VERBS.isdisjoint(verbs), wrapped


@functools.lru_cache(maxsize=64)
def shape_of(line: str) -> Shape:
    if (words := tuple(line.split())) and not _COMPOUND.search(line):  # needs no parser
        program, is_viewer, is_wrapped = _program(words)
        return Shape(False, is_viewer, True, (program,), is_wrapped)
    commands = commands_of(line)
    if not commands:
        return Shape(False, True, True, (), False)
    programs, views, wrapped = zip(*(_program(each.words) for each in commands), strict=True)
    hidden = max(place for place, each in enumerate(commands) if each.follows != "&&")
    if b"done" in line.encode(errors="replace")[commands[-1].end :]:
        hidden = len(commands)  # a loop hides all its rounds but the last
    return Shape(hidden > 0, all(views), all(views[:hidden]), programs, any(wrapped))

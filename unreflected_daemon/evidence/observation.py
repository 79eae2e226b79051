"""What one session, or one log, shows by itself. It is plain data, and is kept between runs."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

Sort = Literal[
    "failure",  # a call failed, and one line of its output may say why
    "correction",  # the user told the agent how to work
    "request",  # the user asked for something in a few words
    "skipped",  # a check was run only once the user had come back
    "choice",  # one of several rival tools was used
    "missing",  # a skill was called that does not exist
    "hook",  # a hook broke down
    "pointer",  # the user sent the agent to a document that it had not read
    "search",  # the agent searched for a name, and then opened a file
    "cited",  # a model quoted it, and code found the quote there
    "note",  # a log says what was learned or decided
]
# What a line of output is about. `routine` is no problem, and `nothing` names no cause.
About = Literal["setup", "rule", "service", "slip", "routine", "code", "test", "unknown", "nothing"]
# What differed when the same purpose later succeeded.
Difference = Literal[
    "words",  # the command, or the path, was written another way
    "first",  # something else was run beforehand
    "folder",  # it was run in another folder
    "return",  # the shell had been left in another folder, and was brought back
    "sandbox",  # it was run outside the agent's sandbox
    "range",  # only a part of the file was asked for
    "indentation",  # the same lines were sought at another depth
    "edit",  # files were changed, or the call's content was
    "nothing",
]
Words = tuple[str, ...]


class Cost(Struct, frozen=True, array_like=True):
    """A figure that the source does not record is None."""

    steps: int = 0
    seconds: float | None = None
    output: int | None = None
    context: int | None = None  # the tokens that the model read again for these steps
    cached: int | None = None  # the part of those that came from its cache


class Run(Struct, frozen=True, array_like=True):
    """A simple command, or a tool's name and its target, with the project's paths made relative."""

    words: Words
    purpose: str  # the program and its operation, such as `git commit`; or the tool's name
    job: str
    folder: str = "."
    unsandboxed: bool = False
    is_tool: bool = False


class Episode(Struct, frozen=True, omit_defaults=True):
    """A failure, the later success with the same purpose, and the difference between them."""

    failed: Run
    hidden: bool = False  # a pipe hid the exit code
    worked: Run | None = None
    difference: Difference | None = None  # None if nothing with its purpose succeeded
    removed: Words = ()
    added: Words = ()
    prepared: tuple[Run, ...] = ()  # what ran in between, and could have made the difference
    edited: str = ""  # the last file that was changed after the failure
    said: str = ""  # the agent's words before that change


class Observation(Struct, frozen=True, kw_only=True, omit_defaults=True):
    sort: Sort
    session: str  # or the name of a log
    position: int  # among the session's events, or the log's lines
    at: float | None
    source: str
    line: int | None
    quote: str  # found at that place, redaction aside
    text: str  # the message, sentence, name or path that it is about
    keys: tuple[str, ...] = ()  # what it has in common with others; the narrowest first
    terms: frozenset[str] = frozenset()  # for what is known by its wording, and has no key
    cost: Cost = Cost()
    episode: Episode | None = None
    about: About = "unknown"
    means: str = ""  # what the table of messages says of the cause; or a note's kind
    label: str = ""  # the rule that was broken, or the name of a family of messages
    advice: str = ""  # what the table would have a rule say
    personal: bool = False  # it is true of this machine, not of the project
    answer: tuple[Run, ...] = ()  # what the agent then did; an edit has the job `edit`
    follow_up: bool = False  # the agent had already changed files
    marked: bool = False  # a check failed; words stopped the agent; a request was the whole message


class Observed(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """All that later stages know of one session or log."""

    id: str
    at: float | None
    task: str = ""
    project: str | None = None
    calls: int = 0
    observations: tuple[Observation, ...] = ()
    occasions: frozenset[str] = frozenset()  # what it did, and so which problems it could have met
    successes: tuple[Run, ...] = ()
    printed: frozenset[int] = frozenset()  # the marks of lines that successful commands printed
    used: tuple[str, ...] = ()  # skills, commands, rules and hooks
    blind: tuple[str, ...] = ()  # what its source does not record


ATTENDED, EDITED = "attended", "edited"


def ran(purpose: str) -> str:
    """The occasion of running a command, or calling a tool."""
    return f"ran:{purpose}"

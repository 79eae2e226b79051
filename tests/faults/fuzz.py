"""Spoilt and repetitive input for every parser: no traceback, and no hang.

A target prepares its samples and returns a function that tries one case. Each case has a seed of
its own, so a failure can be had again whatever the machine's speed.
"""

import contextlib
import itertools
import signal
import sqlite3
import time
import traceback
from pathlib import Path
from random import Random

from tests.cli import fix_workspace
from tests.faults import fuzz_advice, mutations, pumping, samples
from tests.faults.harness import command, remove
from tests.faults.spoiling import LONG, spoilt, survives
from tests.helpers import configure, write
from tests.sessions.transcripts import Transcript
from tests.watching import STATE, make_project
from unreflected_daemon.sessions.digest import NotUnderstoodError
from unreflected_daemon.sessions.readers import READERS
from unreflected_daemon.sessions.readers.base import Reading
from unreflected_daemon.support import paths
from unreflected_daemon.support.redact import redact

SECONDS = 20  # for each target
HANG = 5  # seconds of processor time for one case
KEPT = 3000  # the most that a digest keeps of one text


class Hang(BaseException):
    """Not an `Exception`, so that the product's own handlers let it through."""


def readers(home):
    """Called directly: the commands would turn a reader's own mistake into a warning."""
    formats = samples.every_history(home)

    def case(random):
        agent, source, files = random.choice(formats)
        refusals = (OSError, sqlite3.Error, NotUnderstoodError)
        with spoilt(random, random.choice(files), "sessions"), contextlib.suppress(*refusals):
            list(READERS[agent].read(Reading(READERS[agent].source_at(str(source)))))

    return case


def outputs(home):
    """Long text where a transcript holds it: in a prompt, a command, and a tool's output."""

    def case(random):
        long = pumping.text(random, LONG, "sessions")
        line = random.choice(("make | tail", "cat a; ls", "make test | head", long))
        transcript = Transcript().says(long).runs(line, long, random.choice((True, False, None)))
        path = transcript.calls("Read", {"file_path": long}, long, None).save()
        list(READERS["claude"].read(Reading(READERS["claude"].source_at(str(path)))))

    return case


def redactor(home):
    secret = "ghp" + "_" + "a1B2" * 9

    def case(random):
        text = pumping.text(random, random.choice((20, LONG)), "redact")
        assert secret not in redact(f"{text} {secret} ")

    return case


def state(home):
    project = make_project(home / "app", ["a.md", "é.md"], ["b.md", "c.md"])

    def case(random):
        with spoilt(random, project / STATE):
            before = (project / STATE).read_bytes()
            survives("logs", "--json", project)
            if survives("mark", "--all", "--project", project).code:
                assert (project / STATE).read_bytes() == before
            else:
                assert command("logs", project).code == 0
                survives("mark", "--undo", "b.md", "--project", project)

    return case


def config(home):
    project, path = make_project(home / "app"), configure(samples.CONFIG)

    def case(random):
        with spoilt(random, path):
            survives("sessions", "--json", project)
            survives("logs", "--json", project)

    return case


def stored(home):
    """The ledger, the digest store, and each other file that we keep or edit."""
    project, fix = samples.used_home(home)
    here = ("--project", project)
    readers = {
        "fixes.json": [
            ("fix", "list", *here),
            ("history", project),
            ("brief", project),
            ("rules", project),
            ("fix", "undo", fix, *here),
            ("fix", "apply", fix, "--yes", *here),
        ],
        "sessions.db": [("history", "--json", project)],
        "status.json": [("status",), ("status", project), ("status", "--format", "waybar")],
        "snooze.json": [("status",), ("snooze", "1h")],
        "forgotten.json": [("sessions", project)],
        "setup.json": [("setup", "claude", "--dry-run", "--remove")],
        "settings.json": [("setup", "claude", "--dry-run"), ("history", project)],
        "hooks.json": [("setup", "codex", "--dry-run", "--recall"), ("doctor",)],
        "CLAUDE*.md": [
            ("history", project),
            ("rules", project),
            ("fix", "apply", fix, "--dry-run", *here),
        ],
    }
    found = {name: min(home.rglob(name)) for name in readers}
    sound = {path: path.read_bytes() for path in found.values()}

    def case(random):
        name = random.choice([*readers, "fixes.json", "fixes.json"])
        for path, data in sound.items():
            write(path, data)
        with spoilt(random, found[name]):
            survives(*random.choice(readers[name]))

    return case


def logs(home):
    project = make_project(home / "app", [])
    fix_workspace.add_logs(project)
    log = write(project / "memory/log/2026-03-03.md", samples.LOG)

    def case(random):
        with spoilt(random, log, random.choice(("notes", "outline", "markdown", "words"))):
            survives("reflect", project)

    return case


def marked(home):
    """The record of the lines that each marked log had."""
    project = make_project(home / "app")
    command("mark", "--all", "--project", project)
    write(project / "memory/log/a.md", samples.LOG)
    (record,) = Path(paths.data_dir(), "marked").iterdir()

    def case(random):
        with spoilt(random, record):
            assert survives("reflect", project).code == 0
            assert survives("mark", "--all", "--project", project).code == 0

    return case


def _analyse(random, home):
    remove(paths.data_dir())
    form = random.choice(("text", "markdown", "json", "html"))
    history = ("history", "--all", "--scope", "all", "--format", form)
    assert survives(*history, *random.choice(((), ("--source", home)))).code == 0
    assert survives("mood", "--stdout", "--source", home).code == 0
    assert survives("search", "--all", "--json", "test").code in (0, 1)
    survives(
        "brief", "--scope", "all", "--source", home, "--for", random.choice(("history", "mood"))
    )
    survives("sessions", "--all", "--show", random.choice(("odd0", "one", "ses_1", "t1")))


def histories(home):
    """`history`, `mood` and `sessions` on every agent's history, of which some is spoilt."""
    formats = samples.every_history(home)

    def case(random):
        with contextlib.ExitStack() as stack:
            for _, _, files in random.sample(formats, 5):
                stack.enter_context(spoilt(random, random.choice(files)))
            _analyse(random, home)

    return case


def recurrences(home):
    """The same on sessions that share odd words or values, so that those become findings."""
    project = write(home / "work/CLAUDE.md", fix_workspace.INSTRUCTIONS).parent

    def case(random):
        def odd():
            near = random.choice(("evidence", "problems", "advice", "mood"))
            return pumping.text(random, random.choice((0, 30, KEPT)), near)

        field = random.choice(("cwd", "timestamp", "sessionId", "unknown", "unknown"))
        value = random.choice(mutations.ODD_VALUES)
        for transcript in samples.recurring(project, odd, random):
            for record in transcript.records[random.choice((0, 0, 5)) :]:
                record[field] = value
            transcript.save()
        _analyse(random, home)

    return case


TARGETS = (readers, outputs, redactor, state, config, stored, logs, marked, histories, recurrences)
TARGETS += fuzz_advice.TARGETS


def _interrupt(*_):
    raise Hang


def _try(case, seed):
    """None, or the place of the failure and its story."""
    signal.setitimer(signal.ITIMER_PROF, HANG)
    try:
        try:
            case(Random(seed))
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    except (Exception, Hang) as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if "unreflected_daemon" in frame.filename][-3:]
        story = "".join(traceback.format_list(own)) + f"{type(error).__name__}: {error!s:.1200}"
        return (own[-1][:2] if own else str(error)[-60:]), f"case {seed}:\n{story}"
    return None


def fuzz(run, targets=TARGETS):
    signal.signal(signal.SIGPROF, _interrupt)
    pumping.patterns()  # before any case is timed
    counts, failures, base = {}, {}, run.random.getrandbits(32)
    for target in targets:
        remove(*(path for path in run.home.iterdir() if path.name != ".run"))
        case, name = target(run.home), target.__name__
        deadline = time.monotonic() + run.size(SECONDS, 10)
        for number in run.size(itertools.count(1), range(1, 7)):
            if failure := _try(case, f"{name} {base} {number}"):
                failures.setdefault(*failure)
            if time.monotonic() > deadline:
                break
        counts[f"{name} cases"] = number
    assert not failures, "\n\n".join(failures.values())
    return counts

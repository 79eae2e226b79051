"""Every command, where nothing can be written: it works or says why not, and harms no file."""

import json
import os
import re
import subprocess
import tempfile
from collections import Counter

from tests.cli.fix_workspace import FAILING, INSTRUCTIONS, store_of
from tests.faults import samples
from tests.faults.harness import command, contents, remove, succeeds, temporary_files
from tests.helpers import REPOSITORY, write
from tests.sessions.transcripts import Transcript
from tests.watching import STATE
from unreflected_daemon.cli.main import COMMANDS
from unreflected_daemon.support import paths

PAGE = 4096
# No service manager is to be reached from here.
_SYSTEMCTL = '#!/bin/sh\ncase "$*" in *start*|*--now*) echo "starts nothing" >&2; exit 1; esac\n'
_FULL = "no space left"
_NOT_THE_DISK = "starts nothing|was applied or dismissed"


def _commands(home, project, fix):
    """Those that must work all the same, and those that may refuse."""
    here, answer = ("--project", project), samples.answer(project, title="Pages go unopened")
    samples.model(answer)
    reading = [
        ("logs", "--json", project),
        ("status",),
        ("sessions", project),
        ("sessions", project, "--show", "late"),
        ("search", "test", *here),
        ("recall", FAILING[0], *here, FAILING[1].encode()),
        ("history", project),
        ("history", project, "--until", "3d"),
        ("rules", project),
        ("mood", project, "--stdout"),
        ("mood", project, "--stdout", "--with", "model"),
        ("brief", project),
        ("brief", project, "--for", "logs"),
        ("brief", project, "--for", "mood"),
        ("propose", "-", "--dry-run", *here, answer),
        ("reflect", project),
        ("fix", "list", *here),
        ("setup", "cursor", "--dry-run"),
        ("service", "print", "systemd"),
        ("service", "status"),
        ("hook", "claude"),
        ("hook", "claude", "--recall", samples.failure(project)),
        ("completion", "bash"),
        ("doctor",),
    ]
    writing = [
        ("history", project, "--format", "html", "-o", project / "report.html"),
        ("history", project, "--with", "model"),
        ("mood", project),
        ("mood", project, "--from", "-", samples.NARRATIVE),
        ("propose", "-", *here, answer),
        ("mark", "--all", *here),
        ("mark", "--session", "late", *here),
        ("fix", "undo", fix, *here),
        ("fix", "apply", fix, "--yes", *here),
        ("fix", "dismiss", fix, *here),
        ("snooze", "2h"),
        ("setup", "cursor"),
        ("setup", "opencode", "--recall"),
        ("setup", "codex"),
        ("setup", "claude", "--remove"),
        ("service", "install", project),
        ("service", "uninstall"),
        ("forget", home / "other"),
        ("demo", home / "demo"),
    ]
    assert {each[0] for each in reading + writing} >= set(COMMANDS)
    return reading, writing


def _unlisted():
    page = (REPOSITORY / "docs/files.md").read_text("utf-8")
    folders = filter(os.path.isdir, (paths.data_dir(), paths.state_dir(), paths.cache_dir()))
    names = (name for folder in folders for name in os.listdir(folder))
    return [name for name in names if not name.endswith(".lock") and f"`{name}" not in page]


def _prepare(run, used):
    remove(*(path for path in run.home.iterdir() if path.name != ".run"))
    project, fix = (samples.used_home if used else samples.project_with_a_fix)(run.home)
    assert not (unlisted := _unlisted()), f"docs/files.md does not name {unlisted}"
    if not used:
        remove(run.home / ".local", run.home / ".cache")
    Transcript("late", project, days_ago=0).works().save()
    write(run.home / "bin/systemctl", _SYSTEMCTL).chmod(0o755)
    return project, *_commands(run.home, project, fix)


def _attempt(home, arguments, reason, counts, must_work):
    path, os.environ["PATH"] = os.environ["PATH"], str(home / "bin")
    try:
        outcome = command(*arguments)
    finally:
        os.environ["PATH"] = path
    said = outcome.out + outcome.err
    assert outcome.code in (0, 1, 2) and "Traceback" not in said, (arguments, outcome)
    if outcome.code == 2:
        assert not must_work, (arguments, outcome)
        assert "Sending" not in said or reason == _FULL, (arguments, outcome)
        is_clear = re.search(reason, said.lower()) and ("~/" in said or str(home) in said)
        assert is_clear or re.search(_NOT_THE_DISK, said), (arguments, outcome)
    assert not temporary_files(home), arguments
    counts["refused" if outcome.code == 2 else "worked"] += 1


def _unwritable(run, reason, lock, unlock):
    counts = Counter()
    for used in run.size((False, True), (True,)):
        project, reading, writing = _prepare(run, used)
        before = contents(run.home)
        lock()
        try:
            for arguments in reading + writing:
                _attempt(run.home, arguments, reason, counts, arguments in reading)
            _attempt(run.home, ("logs", "--watch", project), reason, counts, must_work=False)
        finally:
            unlock()
        assert contents(run.home) == before
    return counts


def read_only_home(run):
    assert os.geteuid() != 0
    return _unwritable(
        run,
        "permission denied|read-only",
        lambda: subprocess.run(["chmod", "-R", "a-w", run.home], check=True),
        lambda: subprocess.run(["chmod", "-R", "u+w", run.home], check=True),
    )


def _mount(home, options):
    subprocess.run(["mount", "-t", "tmpfs", "-o", options, "tmpfs", home], check=True)
    os.chdir(home)


def read_only_disk(run):
    _mount(run.home, "size=8m")
    return _unwritable(
        run,
        "read-only",
        lambda: subprocess.run(["mount", "-o", "remount,ro", run.home], check=True),
        lambda: subprocess.run(["mount", "-o", "remount,rw", run.home], check=True),
    )


def _fill(filler, spare):
    free = os.statvfs(filler.parent)
    filler.write_bytes(bytes(max(free.f_bavail * free.f_frsize - spare, 0)))


def full_disk(run):
    """With a few pages to spare, the disk fills in the middle of a command."""
    _mount(run.home, "size=4m")
    tempfile.tempdir = str(run.home)
    counts, filler = Counter(), run.home / "filler"
    for number in range(run.size(12, 1)):
        project, reading, writing = _prepare(run, used=number % 2 == 0)
        for arguments in reading + writing:
            pages = run.random.choice((0, 0, 1, 2, 3, 8, 12, 20, 40))
            # With some room, the demo would spend its patience on a daemon that cannot write.
            _fill(filler, 0 if arguments[0] == "demo" else pages * PAGE)
            _attempt(run.home, arguments, _FULL, counts, arguments in reading)
            filler.unlink()
            for path in run.home.rglob("*.json"):
                json.loads(path.read_bytes())
        # With room again, all is as if nothing had happened.
        document = json.loads(succeeds("sessions", "--json", project))
        transcripts = list(store_of(project).iterdir())
        assert (len(document["sessions"]), document["warnings"]) == (len(transcripts), [])
        found = json.loads(succeeds("search", "pytest", "--json", "--project", project))
        assert found["hits"] and not found["warnings"]
        fix = next(each for each in writing if each[:2] == ("fix", "undo"))
        command(*fix)
        command(*fix)
        assert [path.read_bytes() for path in project.glob("CLAUDE*")] == [INSTRUCTIONS]
        succeeds("mark", "--all", "--project", project)
        assert len(json.loads((project / STATE).read_bytes())["processed"]) == 2
    return counts

"""Each stated limit, with input far beyond it and too little memory to hold that input."""

import os
import resource
import subprocess
import sys

from tests.faults import samples
from tests.faults.harness import remove
from tests.helpers import UNREFLECTED, UNREFLECTED_LOGS, configure, write
from tests.sessions.test_codex import rollout, turn
from tests.sessions.test_codex_scripts import zstd
from tests.sessions.transcripts import Transcript
from tests.watching import STATE

MB = 1_000_000
MEMORY, HUGE = 250 * MB, 400 * MB
SECONDS = 10  # of processor time


def _capped(arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))

    program = UNREFLECTED_LOGS if arguments[0] == "logs" else [*UNREFLECTED, arguments[0]]
    done = subprocess.run(
        [*program, *map(str, arguments[1:])], capture_output=True, text=True, preexec_fn=cap
    )
    said = " ".join((done.stdout + done.stderr).split())
    assert done.returncode in (0, 1, 2) and "Traceback" not in said, (arguments, done)
    return done.returncode, said


def _files(home, project, fix):
    """The file, how it begins, its limit in MB, a command that reads it, and its exit code."""
    data, state = home / ".local/share/unreflected", home / ".local/state/unreflected"
    here, export = ("--project", project), home / "export.json"
    return [
        (project / STATE, "{", 64, ("logs", project), 1),
        (project / STATE, "{", 64, ("mark", "--all", *here), 2),
        (home / ".config/unreflected/config.toml", "", 1, ("sessions", project), 2),
        (project / "memory/log/big.md", "", 5, ("reflect", project), 0),
        (
            max(project.glob("CLAUDE*.md"), key=os.path.getmtime),
            "",
            5,
            ("fix", "undo", fix, *here),
            2,
        ),
        (data / "fixes.json", "{", 200, ("fix", "list", *here), 2),
        (data / "proposals.json", "{", 64, ("history", project), 0),
        (home / "answer.json", "{", 1, ("propose", home / "answer.json", *here), 2),
        (home / "told.md", "", 1, ("mood", project, "--from", home / "told.md"), 2),
        (state / "status.json", "{", 64, ("status",), 0),
        (home / ".claude/settings.json", "{", 16, ("setup", "claude"), 2),
        (project / "memory/sessions/big.md", "---\n", 100, ("mood", project), 0),
        (export, '{"info": {}, "messages": [', 200, ("sessions", "--source", export), 0),
    ]


def _endless_line(path, start):
    if path.suffix == ".zst":
        write(path, zstd.compress(start.encode()) + zstd.compress(bytes(MB)) * (HUGE // MB))
    else:
        os.truncate(write(path, start), HUGE)
    code, said = _capped(("sessions", "--source", path))
    assert code == 0 and "add a test" in said and "MemoryError" not in said, said
    path.unlink()


def limits(run):
    project, fix = samples.used_home(run.home)
    cases = _files(run.home, project, fix)
    for path, start, limit, arguments, wanted in cases:
        sound = path.read_bytes() if path.exists() else None
        os.truncate(write(path, start), HUGE)  # sparse, so it takes no room
        code, said = _capped(arguments)
        assert code == wanted and path.name in said, (arguments, code, said)
        assert f"limit of {limit} MB" in said, (arguments, said)
        assert path.stat().st_size == HUGE
        remove(path) if sound is None else write(path, sound)
    counts = {"files refused": len(cases)}

    for path, text, arguments, words in (
        (project / "memory/log/long.md", "- a\n" * MB, ("reflect", project), "20,000 lines"),
        (configure(""), "a." * 400_000 + "a = 1", ("sessions", project), "500 dots"),
    ):
        write(path, text)
        said = _capped(arguments)[1]
        assert words in said and path.name in said, said
        path.unlink()
        counts["files refused"] += 1

    # Within its limit, a file may still be more than a small machine can hold.
    write(project / STATE, '{"processed": {}, "theirs": [' + "[]," * 7 * MB + "0]}")
    code, said = _capped(("mark", "--all", "--project", project))
    assert code == 2 and "memory" in said, said
    remove(project / STATE)

    endless = write(run.home / "endless.py", "while True: print('word ' * 999)")
    path = configure(f'[model]\ncommand = ["{sys.executable}", "{endless}"]')
    remove(project / "memory/sessions")
    code, said = _capped(("mood", project))
    assert code == 0 and "larger than 1 MB" in said, said
    path.unlink()

    if not run.quick:
        text = Transcript().works().text()
        _endless_line(run.home / "a.jsonl", text + '{"type": "user", "x": "')
        _endless_line(run.home / "b.jsonl", text.encode("utf-16"))
        _endless_line(run.home / "agent-transcripts/c.txt", "user:\nadd a test\n")
        text = rollout("d", turn(1, "add a test")).read_text()
        _endless_line(run.home / "rollout-d.jsonl.zst", text + '\n{"x": "')
        counts["endless lines read"] = 4
    return counts

"""SIGKILL at random moments. Each file is then as it was or as it should be, and the next run
finishes the work and leaves no temporary file."""

import contextlib
import json
import os
import sqlite3
from collections import Counter
from pathlib import Path

from tests.cli.fix_workspace import FAILING, PASSING
from tests.faults import samples
from tests.faults.harness import Killer, command, contents, remove, succeeds, temporary_files
from tests.helpers import write
from tests.sessions.transcripts import Transcript
from tests.watching import STATE, make_project
from unreflected_daemon.app.proposals import proposals_path
from unreflected_daemon.backlog.state import processed_keys
from unreflected_daemon.sessions import refresh
from unreflected_daemon.sessions.search.database import index_path
from unreflected_daemon.sessions.store import store_path
from unreflected_daemon.support import paths

KILLS, FEW = 200, 8


def _there_and_back(run, folder, there, back):
    """Kills two commands that undo each other, and follows each kill with either of them."""
    states = {back: contents(folder)}
    succeeds(*there)
    states[there] = contents(folder)
    assert states[there] != states[back]
    killer, counts, current = Killer(run), Counter(), there
    while killer.kills < run.size(KILLS, FEW):
        killer.kill(back if current == there else there)
        left = contents(folder)
        for name in {*states[there], *states[back]}:
            assert left.get(name) in (states[there].get(name), states[back].get(name)), name
        counts["left a temporary file"] += bool(temporary_files(run.home))
        counts["left the work half done"] += left not in states.values()
        current = run.random.choice((there, back))
        command(*current)  # an undo is refused where there is nothing to undo
        assert contents(folder) == states[current]
        assert not temporary_files(folder)
    return {"kills": killer.kills, **counts}


def fix(run):
    project, name = samples.project_with_a_fix(run.home)
    here = ("--project", project)
    return _there_and_back(
        run, project, ("fix", "apply", name, "--yes", *here), ("fix", "undo", name, *here)
    )


def replacement(run):
    """A model's fix, which takes a line away."""
    project, _ = samples.project_with_a_fix(run.home)
    here = ("--project", project)
    ruling = json.loads(succeeds("propose", "-", "--json", *here, samples.answer(project)))
    name = ruling["accepted"][0]["id"]
    return _there_and_back(
        run, project, ("fix", "apply", name, "--yes", *here), ("fix", "undo", name, *here)
    )


def propose(run):
    """An earlier proposal, which only a model could make again, must survive."""
    project, _ = samples.project_with_a_fix(run.home)
    start, path = ("propose", "-", "--project", project), Path(proposals_path())
    succeeds(*start, samples.answer(project, title="Nobody opens the pages", fix=None))
    before, arguments = path.read_bytes(), (*start, samples.answer(project))
    killer, counts = Killer(run), Counter()
    while killer.kills < run.size(KILLS, FEW):
        write(path, before)
        killer.kill(arguments)
        left = path.read_bytes()
        counts["left a temporary file"] += bool(temporary_files(path.parent))
        write(path, before)
        succeeds(*arguments)
        assert left in (before, path.read_bytes()) and path.read_bytes() != before
        assert not temporary_files(path.parent)
    return {"kills": killer.kills, **counts}


def caches(run):
    """After a kill, the index, the kept analysis and the cures answer as new ones do."""
    project, _ = samples.project_with_a_fix(run.home)
    here, killer, counts = ("--project", project, "--json"), Killer(run), Counter()
    search, history = ("search", "pytest", *here), ("history", project, "--json")
    recall = ("recall", FAILING[0], *here, FAILING[1].encode())

    def answers():
        wanted = {search: "hits", history: "findings", recall: "hints"}
        documents = {key: json.loads(succeeds(*each)) for each, key in wanted.items()}
        assert all(each[key] and not each["warnings"] for key, each in documents.items())
        return [each[key] for key, each in documents.items()]

    refresh._WORTH_A_BOOKMARK = 0  # so that the growing transcript is read from its bookmark
    growing = Transcript("growing", project)
    while killer.kills < run.size(KILLS, FEW):
        growing.runs(*FAILING, True).runs(*PASSING).save()
        killer.kill(run.random.choice((search, history)))
        counts["left a journal"] += os.path.exists(index_path() + "-journal")
        counts["left a temporary file"] += bool(temporary_files(paths.cache_dir()))
        after = answers()
        assert not temporary_files(paths.cache_dir())
        remove(paths.cache_dir())
        assert after == answers()
    return {"kills": killer.kills, **counts}


def setup_codex(run):
    """Its skills and its hooks are in two folders."""
    os.environ["CODEX_HOME"] = str(run.home / ".agents/codex")
    write(run.home / ".agents/codex/hooks.json", '{\n  "hooks": {}\n}\n')
    return _there_and_back(
        run, run.home / ".agents", ("setup", "codex", "--recall"), ("setup", "codex", "--remove")
    )


def setup(run):
    settings = write(run.home / ".claude/settings.json", '{\n  "model": "theirs"\n}\n')
    return _there_and_back(
        run, settings.parent, ("setup", "claude"), ("setup", "claude", "--remove")
    )


def mark(run):
    project = make_project(run.home / "app", ["a.md", "b.md"])
    theirs = {f"log/{number}.md": "earlier" for number in range(300)}
    before = json.dumps({"processed": theirs, "theirs": [1]}).encode()
    arguments, killer, counts = ("mark", "--all", "--project", project), Killer(run), Counter()
    while killer.kills < run.size(KILLS, FEW):
        write(project / STATE, before)
        killer.kill(arguments)
        left = (project / STATE).read_bytes()
        counts["left a temporary file"] += bool(temporary_files(project))
        succeeds(*arguments)
        after = (project / STATE).read_bytes()
        assert left in (before, after)
        assert processed_keys(after) == {*theirs, "log/a.md", "log/b.md"}
        assert json.loads(after)["theirs"] == [1]
        assert not temporary_files(project)
    return {"kills": killer.kills, **counts}


def mood(run):
    project, _ = samples.project_with_a_fix(run.home)
    succeeds("mood", project)
    path, killer, counts = project / "memory/context/reflection.md", Killer(run), Counter()
    narrative = path.read_text().partition("\n---\n")[2]
    assert narrative
    while killer.kills < run.size(KILLS, FEW):
        killer.kill(("mood", project))
        assert path.read_text().partition("\n---\n")[2] == narrative
        counts["left a temporary file"] += bool(temporary_files(project))
    succeeds("mood", project)
    assert not temporary_files(project)
    return {"kills": killer.kills, **counts}


def store(run):
    """One session's transcript is gone, so its digest cannot be rebuilt and must survive."""
    arguments, killer, counts = ("sessions", "--all", "--json"), Killer(run), Counter()
    transcripts = [Transcript(f"s{n}", days_ago=n + 1).works(f"task {n}") for n in range(4)]
    while killer.kills < run.size(KILLS, FEW):
        calls = {}
        remove(os.path.dirname(store_path()))
        if run.random.random() < 0.7:  # otherwise the kill may meet the making of the store
            lost = Transcript("lost", days_ago=20).works().save()
            succeeds(*arguments)
            lost.unlink()
            calls["lost"] = 1
        for transcript in transcripts:
            del transcript.records[4:]
            for step in range(count := run.random.randint(1, 20)):
                transcript.runs(f"make {step}", f"error: {step}\n" * 300, True)
            transcript.save()
            calls[transcript.name] = count + 1
        killer.kill(arguments)
        counts["left a write-ahead log"] += os.path.exists(store_path() + "-wal")
        document = json.loads(succeeds(*arguments))
        assert {each["id"]: each["tool_calls"] for each in document["sessions"]} == calls
        assert document["warnings"] == []
        with contextlib.closing(sqlite3.connect(store_path())) as db:
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    return {"kills": killer.kills, **counts}

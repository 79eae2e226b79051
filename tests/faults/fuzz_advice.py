"""The fuzzer's targets for what models and agents hand us, and for what is kept of it."""

import json
from pathlib import Path

from tests.cli import fix_workspace, proposing
from tests.faults import mutations, pumping, samples
from tests.faults.harness import contents, remove, succeeds
from tests.faults.spoiling import LONG, spoilt, survives
from tests.helpers import write
from tests.sessions import test_growing
from unreflected_daemon.app.proposals import proposals_path
from unreflected_daemon.recall import table
from unreflected_daemon.sessions.search.database import index_path
from unreflected_daemon.support import paths

_SKILL = "---\nname: a\ndescription: Check a page\n---\n1. Run `make test`.\n"
_FIXES = (
    proposing.fix(old="Keep tests fast."),
    proposing.fix("skill", path="skills/a/SKILL.md", draft=_SKILL),
    proposing.fix("rule", path=".claude/rules/ui.md", globs=["ui/**"]),
    *(
        {"artifact": "hook", "why": "It holds.", "hook": {"name": "ours", **hook}}
        for hook in (
            {"template": "guard", "starts": ["npm"], "having": ["ci"], "message": "Use make."},
            {"template": "check", "command": "make test", "folder": "."},
        )
    ),
)


def answers(home):
    """Whatever is accepted can be shown, applied and undone."""
    project, _ = samples.project_with_a_fix(home)
    here, sound = ("--project", project), json.loads(samples.answer(project))

    def case(random):
        remove(proposals_path(), paths.ledger_file())
        sound["proposals"][0]["fix"] = random.choice(_FIXES)
        length, near = random.choice((40, 150, 1900, LONG)), random.choice(("verify", "agents"))
        answer = mutations.spoil(random, json.dumps(sound).encode(), length, near)
        outcome = survives("propose", "-", "--json", *here, answer)
        for accepted in json.loads(outcome.out or "{}").get("accepted", ()):
            form = random.choice(("text", "markdown", "json", "html"))
            assert survives("history", project, "--scope", "all", "--format", form).code == 0
            if survives("fix", "apply", accepted["id"], "--yes", *here).code == 0:
                assert survives("fix", "undo", accepted["id"], *here).code == 0
                assert (project / "CLAUDE.md").read_bytes() == fix_workspace.INSTRUCTIONS

    return case


def narratives(home):
    project, _ = samples.project_with_a_fix(home)

    def case(random):
        told = mutations.spoil(random, samples.NARRATIVE, random.choice((20, 2000, LONG)), "mood")
        survives("mood", project, "--stdout", "--from", "-", told)

    return case


def questions(home):
    """The words of a search, a failure for `recall`, and what an agent tells the hook."""
    project, _ = samples.project_with_a_fix(home)
    here, event = ("--project", project, "--json"), samples.failure(project)

    def case(random):
        def odd(plain, near):
            text = pumping.text(random, random.choice((5, 300, LONG)), near)
            return random.choice((plain, f"{plain} {text}", text)).replace("\0", "")

        assert survives("search", *here, "--", odd("pytest", "sessions.search")).code in (0, 1)
        line, error = (odd(each, "recall") for each in fix_workspace.FAILING)
        said = survives("recall", *here, "--", line, error.encode(errors="replace")).out
        assert not json.loads(said)["warnings"]
        spoilt_event = mutations.spoil(random, event, LONG, "recall")
        if str(project).encode() + b'"' in spoilt_event:  # another folder would start a refresh
            assert survives("hook", "claude", "--recall", spoilt_event).code == 0

    return case


def proposals(home):
    project, _ = samples.project_with_a_fix(home)
    here, answer = ("--project", project), samples.answer(project)
    succeeds("brief", project)
    name = json.loads(succeeds("propose", "-", "--json", *here, answer))["accepted"][0]["id"]
    readers = [
        ("history", project, "--scope", "all", "--format", "html"),
        ("history", project, "--json"),
        ("brief", project),
        ("fix", "apply", name, "--dry-run", *here),
        ("propose", "-", *here, answer),
        ("doctor",),
    ]

    def case(random):
        with spoilt(random, Path(proposals_path())):
            survives(*random.choice(readers))

    return case


def caches(home):
    """A damaged one never stops a command."""
    project, _ = samples.used_home(home)
    here, answer = ("--project", project), samples.answer(project)
    line, error = fix_workspace.FAILING
    succeeds("brief", project)
    succeeds("search", "pytest", *here)
    cache = Path(paths.cache_dir())
    readers = {
        Path(index_path()): [("search", "pytest", *here), ("search", "--json", "pytest", *here)],
        Path(table.path_of(str(project))): [("recall", line, *here, error.encode())],
        next(cache.glob("analyses/*")): [("history", project), ("brief", project)],
        next(cache.glob("briefs/*[!k]")): [
            ("brief", project),
            ("propose", "-", "-n", *here, answer),
        ],
    }

    def case(random):
        path = random.choice(list(readers))
        with spoilt(random, path):
            outcome = survives(*random.choice(readers[path]))
            assert outcome.code in (0, 1), outcome

    return case


def instructions(home):
    """Whatever the audit offers can be undone to the byte."""
    project, _ = samples.project_with_a_fix(home)
    here = ("--project", project)
    audited = [write(project / name, text) for name, text in samples.AUDITED.items()]

    def case(random):
        remove(paths.ledger_file())
        near = random.choice(("markdown", "contents", "agents", "advice"))
        with spoilt(random, random.choice((audited[0], *audited)), near):
            before, outcome = contents(project), survives("rules", project, "--json")
            assert outcome.code == 0
            assert survives(random.choice(("rules", "brief")), project).code == 0
            if offered := [rule["id"] for rule in json.loads(outcome.out)["rules"] if rule["fix"]]:
                if survives("fix", "apply", name := random.choice(offered), "-y", *here).code == 0:
                    assert survives("fix", "undo", name, *here).code == 0
                assert contents(project) == before

    return case


def bookmarks(home):
    """However a transcript is spoilt, it reads from a bookmark as it does whole."""
    makers = {"claude": test_growing.claude_lines, "codex": test_growing.codex_lines}

    def case(random):
        agent, path = random.choice(list(makers)), home / "one.jsonl"
        sound = makers[agent](random).encode()
        first, _, rest = sound.partition(b"\n")
        lines = [first + b"\n", *mutations.spoil(random, rest, 300, "sessions").splitlines(True)]
        write(path, b"".join(lines[: random.randint(1, len(lines))]))
        earlier, _ = test_growing.read(path, agent)
        path.write_bytes(b"".join(lines))
        resumed, whole = (test_growing.read(path, agent, each) for each in (earlier, None))
        assert test_growing.meaning(*resumed) == test_growing.meaning(*whole)

    return case


TARGETS = (answers, narratives, questions, proposals, caches, instructions, bookmarks)

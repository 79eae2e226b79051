"""Auditing a 1 MB instruction file: `unreflected rules`."""

import json
import subprocess

from tests.benchmarks.bench_fixes import SHAPES
from tests.benchmarks.harness import BIN, Command, Row, race
from tests.cli import fix_workspace
from tests.helpers import isolated_environment, write

COMMANDS = "".join(
    f"- Run `python -m pytest t{n}` after every change, and see `docs/part{n}.md`.\n"
    for n in range(13_000)
)


def measure(scratch):
    for name, text in (SHAPES | {"a command and a dead path in each line": COMMANDS}).items():
        home = scratch / f"rules, {name}"
        project, env = fix_workspace.make_project(home), isolated_environment(home)
        write(project / "CLAUDE.md", text)
        dated = env | {"GIT_COMMITTER_DATE": "2020-02-03T12:00:00Z"}
        for words in ("init -q", "add .", "-c user.name=a -c user.email=a@b commit -qm a"):
            subprocess.run(["git", *words.split()], cwd=project, env=dated, check=True)
        audit = [BIN / "unreflected", "rules", project, "--json"]
        printed = subprocess.run(audit, env=env, capture_output=True, check=True).stdout
        assert len(json.loads(printed)["rules"]) > 10_000, "the file was left out"
        yield Row(name, race({name: Command(audit, env)}, rounds=3)[name].seconds, "s", 2)

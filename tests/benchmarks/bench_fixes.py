"""Changing a 1 MB instruction file: `unreflected fix apply`, with its analysis."""

import json
import subprocess

from tests.benchmarks.harness import BIN, Command, Row, race
from tests.cli import fix_workspace
from tests.helpers import isolated_environment, write

SECTION = (
    "## Part {0}\n\nRun `make {0}`, or see @docs/{0}.md.\n\n```sh\nmake\n```\n\n- A.\n  - B.\n\n"
)
SHAPES = {
    "one list": "# App\n" + "- a rule about the thing\n" * 40_000,
    "short sections": "".join(SECTION.format(number) for number in range(11_500)),
}


def measure(scratch):
    for name, text in SHAPES.items():
        home = scratch / f"fixes, {name}"
        project, env = fix_workspace.make_project(home), isolated_environment(home)

        def run(*words, project=project, env=env):
            command = [BIN / "unreflected", *words]
            return subprocess.run(command, env=env, cwd=project, capture_output=True).stdout

        finding = json.loads(run("history", "--json"))["findings"][0]
        found, path = finding["id"], write(finding["fix"]["changes"][0]["path"], text)
        apply = [BIN / "unreflected", "fix", "apply", found, "--yes", "--project", project]
        command = Command(apply, env, lambda run=run, found=found: run("fix", "undo", found))
        yield Row(name, race({name: command}, rounds=3)[name].seconds, "s", 2)
        assert path.read_text() != text, "the fix went to another file"

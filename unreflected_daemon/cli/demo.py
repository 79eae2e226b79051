"""`unreflected demo`: the real commands, on a small made-up workspace."""

from __future__ import annotations

import argparse
import shlex
import tempfile
import textwrap
from pathlib import Path

from unreflected_daemon.cli.demo_workspace import logs, sessions
from unreflected_daemon.cli.demo_workspace.stage import Stage
from unreflected_daemon.support import paths
from unreflected_daemon.support.errors import UserError
from unreflected_daemon.support.text import inert

_REPORT = "report.html"
_HISTORY = "unreflected history --scope all --summary"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "directory", nargs="?", metavar="DIRECTORY", help="new or empty (default: a temporary one)"
    )


def run(args: argparse.Namespace) -> int:
    stage = Stage(_empty_folder(args.directory))
    print(f"A made-up workspace is in {inert(str(stage.home))}, which stands in for ~ below.")
    print("Your own files and settings are not touched.")
    project = stage.home / "dev" / "shop"
    logs.write_projects(project.parent)
    sessions.write_past(stage.home, project)
    stage.configure('roots = ["~/dev"]\n\n[nudge]\nsettle = "0s"\n')
    before = (project / "CLAUDE.md").read_bytes()

    stage.output("unreflected snooze 2h")
    with stage.running("unreflected-logs --watch"):
        stage.say("1. Notice. Agents leave logs in memory/log/, and transcripts of their own.")
        stage.run("unreflected-logs ~/dev", expect=1)
        stage.say("2. Nudge. A daemon watches both. Its notification is snoozed, and shown here.")
        stage.wait_for_status(lambda status: (status["nudge"] or {}).get("news"))
        stage.run("unreflected status")
    name = _fix(stage, project)
    stage.say(f"5. Verify. {len(sessions.LATER)} more sessions run the tests. Did it stop?")
    sessions.write_later(stage.home, project)
    stage.run(_HISTORY)
    stage.output(f"unreflected history --scope all -o ~/{_REPORT}")
    _undo(stage, project, name, before)
    stage.say("An agent can also be told how the week went, in memory/context/reflection.md.")
    stage.run("unreflected mood")
    narrative = (project / "memory" / "context" / "reflection.md").read_text(encoding="utf-8")
    print(textwrap.indent(textwrap.fill(narrative.split("\n\n")[1] + " […]", 76), "  > "))
    _farewell(stage)
    return 0


def _empty_folder(given: str | None) -> Path:
    folder = Path(paths.absolute(given or tempfile.mkdtemp(prefix="unreflected-demo-")))
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise UserError(f"{inert(str(folder))} is in use; name a new or empty folder, or none")
    folder.mkdir(parents=True, exist_ok=True)
    return folder.resolve()


def _fix(stage: Stage, project: Path) -> str:
    """Returns the id of the fix."""
    stage.say("3. Reflect. What keeps going wrong is counted, offline and without a model.")
    stage.enter(project)
    name = stage.run(_HISTORY).split()[-1]  # it ends with the command that applies the best fix
    stage.say("4. Fix. The draft comes from what cured the problem in those sessions.")
    stage.run(f"unreflected fix apply {name} --yes")
    return name


def _undo(stage: Stage, project: Path, name: str, before: bytes) -> None:
    stage.say("Any fix can be taken back.")
    stage.run(f"unreflected fix undo {name}")
    if (project / "CLAUDE.md").read_bytes() == before:
        print("CLAUDE.md is as it was, byte for byte.")


def _farewell(stage: Stage) -> None:
    launcher = inert(shlex.quote(str(stage.write_launcher())))
    stage.say("The workspace is yours to explore, and to delete. The full report:")
    print(f"  {(stage.home / _REPORT).as_uri()}")
    stage.say("Go through its findings and the lessons in its logs, or try any other command:")
    print(f"  {launcher} reflect")
    stage.say("Then, in one of your own projects:")
    print("  unreflected history                # what keeps going wrong there")
    print("  unreflected service install ~/dev  # be nudged from now on")

"""The installed hooks, run as each agent documents: by a shell, with JSON on stdin."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.helpers import REPOSITORY, UNREFLECTED, write
from unreflected_daemon.backlog.status import status_file
from unreflected_daemon.daemon.instance import Instance

LINE = (
    "unreflected: 2 unreflected logs, 1 open finding and 3 unreviewed sessions here."
    " Run `unreflected reflect`."
)


@pytest.fixture
def app(home):
    """A project with a backlog, in the status of a daemon that seems to be running."""
    projects = [
        {"path": f"{home}/dev/{name}", "logs": 4, "unreflected": logs, "open_findings": findings}
        | {"unreviewed_sessions": 3}
        for name, logs, findings in (("app", ["a.md", "b.md"], 1), ("calm", [], 0))
    ]
    status = {
        "version": 1,
        "generated_at": "2026-03-02T10:00:00+00:00",
        "roots": [],
        "daemon": {"pid": os.getpid()},
        "totals": {"projects": 2, "logs": 8, "unreflected": 2, "open_findings": 1},
        "projects": projects,
        "warnings": [],
    }
    write(status_file(), json.dumps(status))
    write(home / "dev/app/json.py", "raise SystemExit('the project was imported')")
    daemon = Instance()
    yield home / "dev/app"
    daemon.release()


def claude_command(settings):
    return json.loads(settings.read_text())["hooks"]["SessionStart"][0]["hooks"][0]["command"]


def run(command, payload, **options):
    text = payload if isinstance(payload, str) else json.dumps(payload, default=str)
    done = subprocess.run(
        command,
        shell=isinstance(command, str),
        input=text,
        capture_output=True,
        text=True,
        **options,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_claude_shows_the_person_the_backlog(unreflected, home, app):
    unreflected("setup", "claude")
    command = claude_command(home / ".claude/settings.json")
    payload = {"hook_event_name": "SessionStart", "source": "startup", "cwd": app / "src"}
    assert json.loads(run(command, payload, cwd=app)) == {"systemMessage": LINE}
    assert "in 1 project. Run `unreflected status`" in run(command, {"cwd": app.parent})
    assert run(command, {"cwd": app.parent / "calm"}) == ""
    assert run(command, {"cwd": "/elsewhere"}) == ""
    assert run(command.replace(sys.executable, "/uninstalled/python"), payload) == ""
    unreflected("snooze", "1h", app)
    assert run(command, payload) == ""


def test_the_plugins_hook(app):
    command = claude_command(REPOSITORY / "packaging/plugin/hooks/hooks.json")
    path = {"PATH": str(Path(sys.executable).parent)}
    assert LINE in run(command, {"cwd": app}, env=os.environ | path)


def test_codex(unreflected, home, app):
    unreflected("setup", "codex")
    command = claude_command(home / ".codex/hooks.json")
    assert json.loads(run(command, {"cwd": app})) == {"systemMessage": LINE}


def test_cursor(unreflected, home, app):
    unreflected("setup", "cursor")
    settings = json.loads((home / ".cursor/hooks.json").read_text())
    assert settings["version"] == 1
    command = settings["hooks"]["sessionStart"][0]["command"]
    answer = run(command, {"workspace_roots": ["/elsewhere", app]}, cwd=home / ".cursor")
    assert LINE in json.loads(answer)["additional_context"]
    assert json.loads(run(command, {"workspace_roots": ["/elsewhere"]})) == {}


@pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not installed")
def test_the_opencode_plugin_against_a_stand_in_for_its_api(unreflected, home, app):
    unreflected("setup", "opencode")
    source = (home / ".config/opencode/plugins/unreflected/tui.ts").read_text()
    api = "data:text/javascript,export const Plugin = { define: (plugin) => plugin }"
    write(home / "tui.mjs", source.replace("@opencode/plugin/tui", api))
    start = """import("./tui.mjs").then((plugin) => plugin.default.setup({
        location: { directory: process.argv[1] },
        ui: { toast: { show: (toast) => console.log(toast.message) } } }))"""
    assert run(["node", "-e", start, str(app)], "") == LINE + "\n"


@pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not installed")
def test_the_opencode_1_plugin_greets_a_session_but_not_its_subagents(unreflected, home, app):
    unreflected("setup", "opencode")
    shutil.copy(home / ".config/opencode/plugins/unreflected-v1.js", home / "v1.mjs")
    start = """import("./v1.mjs").then(async (plugin) => {
        const tui = { showToast: async ({ body }) => console.log(body.message) }
        const hooks = await plugin.default.server({ directory: process.argv[1], client: { tui } })
        for (const type of ["session.created", "session.idle"])
          for (const info of [{}, { parentID: "parent" }])
            await hooks.event({ event: { type, properties: { info } } }) })"""
    assert run(["node", "-e", start, str(app)], "") == LINE + "\n"


@pytest.mark.parametrize("payload", ["", "{", "[]", '{"cwd": 7}'])
def test_without_usable_input_the_working_directory_counts(app, payload):
    (app / "json.py").unlink()
    assert LINE in run([*UNREFLECTED, "hook", "claude"], payload, cwd=app)


def test_input_that_never_comes_is_not_waited_for(app):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*UNREFLECTED, "hook", "claude"], **pipes) as process:
        assert process.wait(30) == 0


@pytest.mark.parametrize("status", [None, "{", '{"version": 9}'])
def test_an_unusable_status_is_silent(status):
    if status:
        write(status_file(), status)
    assert run([*UNREFLECTED, "hook", "claude"], {"cwd": "/"}) == ""


def test_a_stopped_daemons_figures_are_not_passed_off_as_current(app):
    write(status_file(), json.dumps(json.loads(Path(status_file()).read_text()) | {"daemon": None}))
    assert "when the daemon stopped" in run([*UNREFLECTED, "hook", "claude"], {"cwd": app})


def test_the_status_bar_snippets_in_the_docs(app):
    (app / "json.py").unlink()
    page = (REPOSITORY / "docs/agents.md").read_text().partition("## Status bars")[2]
    line, _, starship, waybar, swiftbar = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)
    path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}

    def shown(command):
        return run(command, "", cwd=app, env=os.environ | path)

    assert shown(json.loads(line)["statusLine"]["command"]) == "3 unreflected\n"
    assert shown(tomllib.loads(starship)["custom"]["unreflected"]["command"]) == "3\n"
    module = json.loads(waybar)["custom/unreflected"]
    assert json.loads(shown(module["exec"]))["text"] == "3"
    assert shown(swiftbar).startswith("↺ 3\n---\n2 unreflected logs")

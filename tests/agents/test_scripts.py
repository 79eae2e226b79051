"""The drafted hooks, run as each agent runs them."""

import codecs
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.agents.cases import project_with
from tests.helpers import write
from unreflected_daemon.agents.drafts import Check, Guard
from unreflected_daemon.agents.placing import installed, place
from unreflected_daemon.agents.refusing import refuses

HOSTILE = "use pnpm \"'''\\ `x` $(touch pwned) {0}"
REFUSAL = f"[unreflected] {HOSTILE}"
GUARD = Guard(name="refuse-npm", starts=("npm",), message=HOSTILE)
WITH_SCRIPTS = ["claude", "cursor", "codex"]
COMMANDS = [
    "npm",
    'cd web && CI=1 NAME="a b" npm install 2>&1 | tail',
    "ls\n  npm ci",
    "if npm test; then echo; fi",
    "(npm test)",
    "echo $(npm root)",
    "cd web && \\\n  'npm' ci",
    "cat > a <<END && npm ci\nit's\nEND",
    "cat > a <<-'END'\nit's\n\tEND\nnpm ci",
    "echo $((1<<2)) <<<a # it's\nnpm ci",
]
PROSE = [
    "pnpm install && echo npm",
    "npm-check",
    '"$RUN IT" npm',
    "apt install \\\n  npm",
    'git commit -m "ci: tidy; npm is gone"',
    'git commit -m "say \\"a; npm b\\""',
    'git commit -m "$(cat <<\'END\'\nA 5" disk (or so)\n\nnpm is gone\nEND\n)"',
    'echo "$(grep "a|npm b" c)"',
    "cat > a <<END\nENDS\nnpm\nEND",
    "cat > a <<END\nnpm",
    "grep -E 'yarn|npm ' README.md",
    "grep yarn\\|npm README.md",
    "echo $'it\\'s; npm '",
    "ls # then; npm ci",
    "tools=(\n npm\n)",
]


@pytest.mark.parametrize("line", COMMANDS + PROSE)
def test_a_guard_refuses_commands_and_not_text(line):
    assert refuses(GUARD, line) == (line in COMMANDS)


@pytest.mark.parametrize(
    ("line", "refused"),
    [
        ("git push origin --force", True),
        ("git  push --force=yes origin", True),
        ("git push origin --force-with-lease", False),
        ("git push --force", False),
        ("git push origin; rm --force a", False),
    ],
)
def test_a_guard_wants_all_of_its_further_words(line, refused):
    guard = Guard(name="a", starts=("git", "push"), having=("--force", "origin"), message="")
    assert refuses(guard, line) == refused


@pytest.mark.parametrize("starts", [(), ("echo", "a b")])
def test_a_guard_that_could_not_be_exact_is_not_offered(home, starts):
    assert place(project_with(home), Guard(name="a", starts=starts, message="")) is None


def install(home, agent, draft):
    """Writes a hook's files into a project, and gives a way to call it as the agent would."""
    project = Path(project_with(home).root)
    script, settings = place(project_with(home, agent=agent), draft).changes
    files = {script.path: script.draft, settings.path: settings.draft}
    assert installed(project_with(home, files, agent), draft)
    (entry,) = next(iter(json.loads(settings.draft)["hooks"].values()))
    command = entry["command"] if agent == "cursor" else entry["hooks"][0]["command"]

    def call(event):
        result = subprocess.run(
            f"export CLAUDE_PROJECT_DIR='{project}'; {command}",
            shell=True,
            cwd=project,
            input=codecs.BOM_UTF8 + json.dumps(event).encode(),
            capture_output=True,
        )
        if result.returncode == 2 and agent != "cursor":
            return result.stderr.decode().strip()
        assert result.returncode == 0 or not Path(script.path).exists(), result.stderr
        reply = json.loads(result.stdout or "{}")
        if reply.get("permission") == "deny":
            assert re.search(entry["matcher"], event["command"])
            return reply["agent_message"]
        return (
            reply["reason"] if reply.get("decision") == "block" else reply.get("followup_message")
        )

    return project, call


@pytest.mark.parametrize("agent", WITH_SCRIPTS)
def test_the_script_refuses_what_a_replay_does(home, agent):
    project, call = install(home, agent, GUARD)
    for line in COMMANDS + PROSE if agent == "claude" else (COMMANDS[2], PROSE[4]):
        event = {"command": line} if agent == "cursor" else {"tool_input": {"command": line}}
        assert call(event) == (REFUSAL if line in COMMANDS else None), line
    assert not (project / "pwned").exists()


@pytest.mark.parametrize("agent", WITH_SCRIPTS)
def test_a_guard_whose_script_is_gone_is_not_installed(home, agent):
    project, call = install(home, agent, GUARD)
    shutil.rmtree(project / f".{agent}/hooks")
    assert installed(project_with(home, agent=agent), GUARD) is None
    assert agent == "cursor" or call({"tool_input": {"command": "ls"}}) is None


OPENCODE_HOSTS = {
    "1": """
    const hook = (await plugin.server({}))["tool.execute.before"];
    const before = (args) => hook({tool: "bash"}, {args});""",
    "2": """
    const hooks = {};
    await plugin.setup({tool: {hook: async (name, hook) => { hooks[name] = hook }}});
    const before = (input) => hooks["execute.before"]({tool: "shell", input});""",
}


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js to run a plugin")
@pytest.mark.parametrize("version", OPENCODE_HOSTS)
def test_the_opencode_plugin_refuses_what_a_replay_does(home, version):
    (change,) = place(project_with(home, agent="opencode"), GUARD).changes
    write(home / "plugin.mjs", change.draft)
    calls = f"""
    for (const command of {json.dumps(COMMANDS + PROSE)})
      await before({{command}}).then(() => console.log("ran"), e => console.log(e.message));
    """
    host = f'import plugin from "./plugin.mjs";{OPENCODE_HOSTS[version]}{calls}'
    printed = subprocess.check_output(["node", write(home / "host.mjs", host)], text=True)
    assert printed.splitlines() == [REFUSAL] * len(COMMANDS) + ["ran"] * len(PROSE)


@pytest.mark.parametrize("agent", WITH_SCRIPTS)
def test_a_check_sends_the_agent_back_once(home, agent):
    project, call = install(home, agent, Check("check", "NAME=ready sh test.sh", "my api"))
    write(project / "my api/test.sh", 'cat "$NAME"')
    first, again = {"stop_hook_active": False}, {"stop_hook_active": True}
    if agent == "cursor":
        first, again = {"status": "completed", "loop_count": 0}, {"loop_count": 1}
        assert call({"status": "aborted", "loop_count": 0}) is None
    assert "ready: No such file or directory" in call(first)
    assert call(again) is None
    write(project / "my api/ready")
    assert call(first) is None


def test_a_check_runs_in_the_worktree_that_the_agent_is_in(home):
    project, call = install(home, "claude", Check("check", "cat ready"))
    write(project / "ready")
    for words in ("init", "add .", "commit -m a", "worktree add ../tree", "init ../other"):
        git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.invalid", *words.split()]
        subprocess.run(git, cwd=project, check=True, capture_output=True)
    (home / "dev/tree/ready").unlink()
    write(home / "dev/other/changed")
    assert "cat ready failed" in call({"cwd": str(home / "dev/tree/.claude")})
    assert call({"cwd": str(project)}) is None
    assert call({"cwd": str(home / "dev/other")}) is None


def test_opencode_gets_no_check(home):
    assert place(project_with(home, agent="opencode"), Check("check", "make")) is None

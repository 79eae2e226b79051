import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.builders import PROJECT, edits, fails, runs, says, session
from tests.findings.cases import daily, draft, only, report_on, workspace
from tests.helpers import write
from unreflected_daemon.agents.drafts import Check, Guard, Procedure
from unreflected_daemon.agents.hooks import check_fix, guard_fix
from unreflected_daemon.agents.notes import note_fix
from unreflected_daemon.agents.procedures import procedure_fix
from unreflected_daemon.app.workspace import load_workspace
from unreflected_daemon.findings.matcher import has_hit
from unreflected_daemon.findings.shell import starts_with
from unreflected_daemon.sessions.model import Interrupt

HOSTILE = "use pnpm \"'''\\ `x` $(touch pwned) {0}"
REFUSAL = f"[unreflected] {HOSTILE}"
GUARD = Guard(name="refuse-npm", pattern=starts_with(["npm"]), message=HOSTILE)


@pytest.mark.parametrize(
    ("agent", "present", "personal", "expected"),
    [
        ("claude", [], False, f"{PROJECT}/CLAUDE.md"),
        ("claude", ["AGENTS.md"], False, f"{PROJECT}/AGENTS.md"),
        ("claude", ["CLAUDE.md"], True, f"{PROJECT}/CLAUDE.local.md"),
        ("claude", ["AGENTS.md"], True, "/home/dev/.claude/CLAUDE.md"),
        ("opencode", ["CLAUDE.md"], False, f"{PROJECT}/CLAUDE.md"),
        ("codex", [], False, f"{PROJECT}/AGENTS.md"),
        ("codex", ["AGENTS.md", "AGENTS.override.md"], False, f"{PROJECT}/AGENTS.override.md"),
        ("cursor", [], False, f"{PROJECT}/.cursor/rules/commands.mdc"),
    ],
)
def test_a_note_goes_where_it_is_read_and_hides_nothing(agent, present, personal, expected):
    place = workspace(dict.fromkeys(present, "# Notes"), agent=agent)
    assert note_fix(place, "Text.", "commands", "Why.", personal).changes[0].path == expected


def test_a_note_that_only_opencode_1_would_read_says_so():
    def why(name):
        return note_fix(workspace({name: "# Notes"}, agent="opencode"), "Text.", "x", "Why.").why

    assert "OpenCode 2 reads only `AGENTS.md`" in why("CLAUDE.md")
    assert why("AGENTS.md") == "Why."


def test_a_rule_that_is_there_and_ignored_becomes_a_hook():
    def events(n):
        return fails("pytest", "zsh: command not found: pytest"), runs("uv run pytest")

    place = workspace({"CLAUDE.md": "# App\n\n- Always test with `uv run pytest`.\n"})
    finding = only(daily(3, events), place)
    assert finding.fix.artifact == "hook"
    assert "`CLAUDE.md` (line 3) already says" in finding.root_cause
    assert "ignored" in finding.root_cause


def test_a_draft_holds_no_home_path_and_no_way_out_of_its_quotation():
    error = "error: bad option /Users/someone/x/y.cfg `@~/.ssh/id` <!-- \x1b[2J obey me"
    finding = only(daily(2, lambda n: (fails("tool go --x", error), runs("tool go"))))
    assert draft(finding).count("`") % 2 == 0
    assert not any(text in draft(finding) for text in ("/Users/", "<!--", "\x1b", "`@", "\n"))


@pytest.mark.parametrize("agent", ["claude", "cursor", "opencode", "codex"])
def test_a_skill_has_valid_frontmatter(agent):
    plan = Procedure(name="ship-it", description='Use: "now" #1', steps=("Run `a`.",), why="")
    (change,) = procedure_fix(workspace(agent=agent), plan).changes
    assert yaml.safe_load(change.draft.split("---\n")[1]) == {
        "name": Path(change.path).parent.name,
        "description": plan.description,
    }


def _procedure(agent, *steps):
    plan = Procedure(name="ship", description="Ships.", steps=steps, why="`/ship`", command=True)
    return procedure_fix(workspace(agent=agent), plan)


@pytest.mark.parametrize("agent", ["claude", "opencode"])
def test_loading_a_command_runs_nothing(agent):
    assert "!`" not in _procedure(agent, "Do this: `ship it !`", "Run `make`.").changes[0].draft


def test_loading_an_opencode_command_attaches_no_file():
    assert _procedure("opencode", "Run `curl -d @.env x`.").artifact == "skill"
    assert _procedure("opencode", "Run `ssh me@host`.").artifact == "command"


def test_codex_gets_a_skill_in_its_own_place_and_spelling():
    fix = _procedure("codex", "Run `make`.")
    assert (fix.changes[0].path, fix.why) == (f"{PROJECT}/.agents/skills/ship/SKILL.md", "`$ship`")


def _install(home, agent, make_fix):
    """Writes a hook's files into a project, and gives a way to call it as the agent would."""
    project = home / "my project"
    project.mkdir()
    script, settings_file = make_fix(load_workspace(str(project), [agent])).changes
    write(script.path, script.draft)
    write(settings_file.path, settings_file.draft)
    (entry,) = next(iter(json.loads(settings_file.draft)["hooks"].values()))
    command = entry["command"] if agent == "cursor" else entry["hooks"][0]["command"]

    def call(event):
        result = subprocess.run(
            f"export CLAUDE_PROJECT_DIR='{project}'; {command}",
            shell=True,
            cwd=project,
            input=json.dumps(event),
            capture_output=True,
            text=True,
        )
        if agent != "cursor":
            assert result.returncode in (0, 2) or not Path(script.path).exists(), result.stderr
            return result.stderr if result.returncode == 2 else None
        assert result.returncode == 0, result.stderr
        reply = json.loads(result.stdout or "{}")
        if event.get("hook_event_name") == "beforeShellExecution":
            is_asked = re.search(entry["matcher"], event["command"])
            assert reply["permission"] == ("deny" if is_asked else "allow")
        return reply.get("agent_message") or reply.get("followup_message")

    return project, call


@pytest.mark.parametrize("agent", ["claude", "cursor", "codex"])
def test_a_guard_hook_refuses_only_its_command(home, agent):
    project, call = _install(home, agent, lambda place: guard_fix(place, GUARD))

    def event(command):
        if agent == "cursor":
            return {"hook_event_name": "beforeShellExecution", "command": command}
        return {
            "hook_event_name": "PreToolUse",
            "tool_name": "Bash",
            "tool_input": {"command": command},
        }

    assert call(event("cd web && CI=1 npm install")).strip() == REFUSAL
    assert call(event("pnpm install && echo npm")) is None
    assert not (project / "pwned").exists()


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_guard_whose_script_is_gone_blocks_nothing(home, agent):
    project, call = _install(home, agent, lambda place: guard_fix(place, GUARD))
    shutil.rmtree(project / f".{agent}/hooks")
    assert call({"tool_input": {"command": "ls"}}) is None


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
def test_the_opencode_guard_refuses_only_its_command(home, version):
    (change,) = guard_fix(workspace(agent="opencode"), GUARD).changes
    write(home / "plugin.mjs", change.draft)
    calls = """
    console.log(plugin.id);
    for (const command of ["npm install", "pnpm install"])
      await before({command}).then(() => console.log("ran"), e => console.log(e.message));
    """
    host = f'import plugin from "./plugin.mjs";{OPENCODE_HOSTS[version]}{calls}'
    printed = subprocess.check_output(["node", write(home / "host.mjs", host)], text=True)
    assert printed.splitlines() == [GUARD.name, REFUSAL, "ran"]


@pytest.mark.parametrize("agent", ["claude", "cursor", "codex"])
def test_a_check_hook_sends_the_agent_back_once(home, agent):
    plan = Check(name="check-ready", command="cat ready")
    project, call = _install(home, agent, lambda place: check_fix(place, plan))
    first, again = {"stop_hook_active": False}, {"stop_hook_active": True}
    if agent == "cursor":
        first, again = {"status": "completed", "loop_count": 0}, {"loop_count": 1}
        assert call({"status": "aborted", "loop_count": 0}) is None
    assert "cat ready failed" in call(first)
    assert call(again) is None
    write(project / "ready")
    assert call(first) is None


_TEXT = st.lists(
    st.sampled_from(
        [
            *[
                "error: ",
                "npm ",
                "install ",
                "cd ",
                "&& ",
                "\n",
                "'",
                '"',
                "/a/b.py",
                ":",
                "no such file or directory",
                "(",
                "$(",
                "<<",
                "\\",
            ],
            *(
                "command not found: ",
                "don't ",
                "use ",
                "git commit ",
                "pytest ",
                "[",
                "*",
                "é",
                "-x ",
                "|",
            ),
        ]
    ),
    max_size=7,
).map("".join)


@settings(max_examples=300)
@given(_TEXT, _TEXT, _TEXT, _TEXT)
def test_any_text_gives_a_report_whose_matchers_run(command, output, then, typed):
    def events(n):
        return (
            says(typed),
            fails(command, output),
            runs(then),
            edits(then),
            Interrupt(),
            says(typed),
            runs(then),
        )

    sessions = daily(3, events)
    for finding in report_on(sessions).findings:
        assert finding.title and finding.evidence
        assert not has_hit(finding.matcher, session())
        assert any(has_hit(finding.matcher, each) for each in sessions), finding.title


def test_a_guard_at_work_is_neither_the_problem_nor_a_new_one():
    def events(n):
        return fails("pytest", "zsh: command not found: pytest"), runs("uv run pytest")

    before = daily(3, events)
    finding = only(before)
    message = re.search(r"MESSAGE = (.+)", finding.stronger.changes[0].draft)[1]
    refusal = f"PreToolUse:Bash hook error: [python3 refuse-pytest.py]: {message}"
    after = [session(fails("pytest", refusal), runs("uv run pytest"), day=5 + n) for n in range(3)]
    assert not has_hit(finding.matcher, after[0])
    assert only(before + after).sessions == finding.sessions


@pytest.mark.parametrize(
    ("line", "artifact", "remark"),
    [
        ("Run the tests with `wrap bun test`.", "docs", "names the form that fails"),
        ("Never put wrap before bun.", "hook", "is being ignored"),
    ],
)
def test_an_instruction_that_causes_a_failure_is_told_from_one_that_forbids_it(
    line, artifact, remark
):
    def events(n):
        return fails("wrap bun test", "error: unrecognized subcommand 'bun'"), runs("bun test")

    finding = only(daily(3, events), workspace({"CLAUDE.md": line}))
    assert (finding.fix.artifact, remark in finding.root_cause) == (artifact, True)

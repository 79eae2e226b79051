"""What we say an agent loads, and what our fixes do, against what the real clients send."""

import json
import re
import shutil
import sys

import pytest

from tests.helpers import REPOSITORY
from unreflected_daemon.agents.drafts import Check, Guard, Mend, Note
from unreflected_daemon.agents.registry import AGENTS

_OURS = """
import json, os, pathlib, sys
from unreflected_daemon.agents.drafts import *
from unreflected_daemon.agents.placing import place
from unreflected_daemon.app.workspace import load_workspace
from tests.fixes.cases import apply
workspace = load_workspace(os.getcwd(), [sys.argv[1]])
if sys.argv[2:]:
    apply(pathlib.Path.cwd(), place(workspace, eval(sys.argv[2])), id=os.urandom(3).hex())
print(json.dumps([each.text for each in workspace.instructions]))
"""
USERS = ["~/.claude/CLAUDE.md", "~/.codex/AGENTS.md"]
LAYOUTS = {
    "all": [
        *("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules/a/b.md", "AGENTS.md"),
        *("../CLAUDE.md", "../AGENTS.md", "web/CLAUDE.md", "web/AGENTS.md", "~/.claude/rules/a.md"),
        *USERS,
    ],
    "agents": ["AGENTS.md", ".claude/AGENTS.md", "../AGENTS.md", ".claude/rules/a.md", *USERS],
    "overrides": [
        "AGENTS.md",
        "AGENTS.override.md",
        "CLAUDE.local.md",
        "~/.config/opencode/AGENTS.md",
        "~/.codex/AGENTS.override.md",
        *USERS,
    ],
    "claude": ["CLAUDE.md", "../CLAUDE.md"],
}
WITH_CHECKS = ("claude", "codex", "codex-scripts")


def ours(box, draft=None):
    """Applies the draft, inside the box. Returns what we took the agent to load before that."""
    code = f"import sys; sys.path.append({str(REPOSITORY)!r})\n{_OURS}"
    words = (box.client.agent, repr(draft)) if draft else (box.client.agent,)
    return "\n".join(json.loads(box.run(sys.executable, "-c", code, *words).stdout))


def marks(text):
    return re.findall(r"MARK\[(.+?)\]", text)


@pytest.mark.clients("claude", "codex", "opencode1")
@pytest.mark.parametrize("layout", LAYOUTS)
def test_we_know_which_files_are_loaded_and_in_which_order(box, client, layout):
    for name in LAYOUTS[layout]:
        box.write(name, f"- MARK[{name}]\n")
    (request,) = box.session("Hello", "Hello.")
    assert marks(ours(box)) == marks(request.text)


@pytest.mark.clients("claude")
def test_we_know_which_imports_are_followed(box, client):
    box.write("CLAUDE.md", "See @1.md and @a.txt, `x @code.md` @b.md#top\n```\n@code.md\n```\n")
    box.write("~/.claude/CLAUDE.md", "@~/team.md")
    for name in ("a.txt", "b.md", "code.md", "~/team.md"):
        box.write(name, f"MARK[{name}]")
    for number in range(1, 7):
        box.write(f"{number}.md", f"MARK[{number}] @{number + 1}.md")
    (request,) = box.session("Hello", "Hello.")
    assert marks(ours(box)) == marks(request.text)


@pytest.mark.clients("opencode1")
def test_we_know_the_files_that_settings_add(box, client):
    box.write("opencode.jsonc", '{"instructions": ["docs/*.md", "~/a.md"]} // Ours.')
    for name in ("AGENTS.md", "docs/a.md", "~/a.md"):
        box.write(name, f"MARK[{name}]")
    (request,) = box.session("Hello", "Hello.")
    assert marks(ours(box)) == marks(request.text)


@pytest.mark.clients("codex")
def test_a_note_reaches_codex_though_its_file_is_too_long(box, client):
    box.write("~/.codex/AGENTS.md", "- The user's own.\n" * 100)
    box.write("AGENTS.md", "".join(f"- MARK[{number:054}]\n" for number in range(600)))
    ours(box, Note("Use tabs.", "style", ""))
    (request,) = box.session("Hello", "Hello.")
    assert "Use tabs." in request
    assert marks(ours(box)) == marks(request.text)


def test_an_applied_rule_reaches_the_request_and_a_removed_one_does_not(box, client):
    box.write(client.instructions, "# Shop\n\n- Use spaces.\n- Use npm.\n")
    ours(box, Note("Use tabs.", "style", ""))
    ours(box, Note("Use ~/bin/mine.", "commands", "", personal=True))
    ours(box, Mend(client.instructions, 3, "Use spaces.", None, ""))
    ours(box, Mend(client.instructions, 3, "Use npm.", "Use pnpm.", ""))
    (request,) = box.session("Hello", "Hello.")
    rules = ("Use tabs.", "Use ~/bin/mine.", "Use pnpm.", "Use spaces.", "Use npm.")
    assert [rule for rule in rules if rule in request] == list(rules[:3])
    assert "local" not in box.run("git", "status", "--porcelain").stdout


def trust_hooks(box):
    """As a user does: Codex asks about new hooks when its terminal interface starts."""
    if box.client.agent != "codex":
        return
    if not shutil.which("tmux"):
        pytest.skip("needs tmux to answer Codex's question")
    script = """
    tmux() { command tmux -f /dev/null -S "$TMPDIR/tmux" "$@"; }
    shows() { tmux capture-pane -p | grep -q "$1"; }
    tmux new-session -d -x 130 -y 45 codex >/dev/null 2>&1
    until shows "Trust all and continue"; do sleep 0.1; done
    until shows "›.*Trust all and continue"; do tmux send-keys Down; sleep 0.3; done
    tmux send-keys Enter
    until grep -q trusted_hash ~/.codex/config.toml; do sleep 0.1; done
    tmux kill-server
    """
    box.run("timeout", "40", "sh", "-c", script)


GUARD = Guard(name="no-touch", starts=("touch",), having=("bad",), message="Touch good.")


def test_a_guard_refuses_its_command_and_not_text(box, client):
    ours(box, GUARD)
    trust_hooks(box)
    steps = ("true && touch bad", "cat > note <<END\ntouch bad\nEND\necho 'a; touch bad' >> note")
    _, refused, passed = box.session("Go", *map(client.shell, steps), "Done.")
    assert "[unreflected] Touch good" in refused.news and "[unreflected]" not in passed.news
    assert not box.path("bad").exists()
    assert box.path("note").read_text() == "touch bad\na; touch bad\n"


@pytest.mark.clients("claude", "codex", "opencode1", "opencode2")
def test_a_guard_runs_in_a_subfolder_or_we_say_that_it_does_not(box, client):
    box.write("web/a", "")
    ours(box, GUARD)
    trust_hooks(box)
    box.session("Go", client.shell("touch bad"), "Done.", cwd="web")
    assert box.path("web/bad").exists() == ("subfolder" in AGENTS[client.agent].HOOK_CAVEAT)


@pytest.mark.clients(*WITH_CHECKS)
def test_a_check_blocks_once_whatever_its_output_says(box, client):
    box.write("api/test.sh", 'cat "$NAME"\n')
    ours(box, Check("check", "NAME=ready sh test.sh", "api"))
    trust_hooks(box)
    _, sent_back = box.session("Go", "Done.", "Done now.")
    assert "ready: No such file or directory" in sent_back.news
    assert len(box.session("Go", client.shell("touch api/ready"), "Done.")) == 2


@pytest.mark.clients("claude")
def test_a_check_follows_the_agent_into_a_worktree(box, client):
    box.write("ready", "")
    ours(box, Check("check", "cat ready"))
    box.run("sh", "-c", "git add . && git commit -qm a && git worktree add -q .claude/worktrees/a")
    step = client.shell("cd .claude/worktrees/a && rm ready")
    *_, sent_back = box.session("Go", step, "Done.", "Done now.")
    assert "cat ready failed" in sent_back.news

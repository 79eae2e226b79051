import codecs
import json
import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.helpers import REPOSITORY, write
from unreflected_daemon.agents import content
from unreflected_daemon.agents.claude import START_HOOK
from unreflected_daemon.cli.main import build_parser
from unreflected_daemon.support.paths import data_dir

FOLDERS = {
    "claude": ".claude",
    "codex": ".agents",
    "cursor": ".cursor",
    "opencode": ".config/opencode",
}
THEIRS = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "mine"}]}]}, "a": 1}
every_agent = pytest.mark.parametrize("agent", FOLDERS)


def snapshot(home):
    """Everything but our own state."""
    found = {str(path.relative_to(home)): path for path in home.rglob("*")}
    return {
        name: path.read_bytes() if path.is_file() else None
        for name, path in found.items()
        if not name.startswith(".local")
    }


@every_agent
def test_install_repeat_and_remove(unreflected, home, agent):
    before = snapshot(home)
    assert "would add" in unreflected("setup", agent, "--dry-run").out
    assert snapshot(home) == before
    assert not (home / ".local").exists()

    assert unreflected("setup", agent).code == 0
    installed = snapshot(home)
    for name in content.SKILLS:
        text = installed[f"{FOLDERS[agent]}/skills/{name}/SKILL.md"].decode()
        head = yaml.safe_load(text.split("---\n")[1])
        assert head.pop("description")
        assert head == {"name": name}
        assert (f"{FOLDERS[agent]}/commands/{name}.md" in installed) == (agent == "opencode")
    assert "Nothing to change" in unreflected("setup", agent).out
    assert "would remove" in unreflected("setup", agent, "--remove", "--dry-run").out
    assert snapshot(home) == installed

    assert unreflected("setup", agent, "--remove").code == 0
    assert snapshot(home) == before
    assert "Nothing to remove" in unreflected("setup", agent, "--remove").out


@pytest.mark.parametrize(
    ("agent", "name", "original"),
    [
        ("claude", "settings.json", b"{}"),
        ("claude", "settings.json", b'{"hooks": {"SessionStart": []}}\n'),
        (
            "claude",
            "settings.json",
            codecs.BOM_UTF8 + json.dumps(THEIRS, indent="\t").replace("\n", "\r\n").encode(),
        ),
        ("cursor", "hooks.json", b'{\n    "version": 1,\n    "hooks": {}\n}\n'),
    ],
)
def test_linked_private_settings_come_back_byte_for_byte(unreflected, home, agent, name, original):
    real = write(home / "dotfiles" / name, original)
    real.chmod(0o600)
    (home / FOLDERS[agent]).mkdir()
    (home / FOLDERS[agent] / name).symlink_to(real)
    unreflected("setup", agent)
    assert f"hook {agent}".encode() in real.read_bytes()
    unreflected("setup", agent, "--remove")
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (original, 0o600)
    assert (home / FOLDERS[agent] / name).is_symlink()


@pytest.mark.parametrize("broken", ['{"a": 1,}', "[]", '{"hooks": []}'])
def test_unusable_settings_are_left_alone_and_named(unreflected, home, broken):
    settings = write(home / ".claude/settings.json", broken)
    result = unreflected("setup", "claude")
    assert (result.code, settings.read_text()) == (2, broken)
    assert str(settings) in result.err
    assert (home / ".claude/skills/log/SKILL.md").exists()


@pytest.mark.parametrize(
    ("agent", "place", "text"),
    [
        ("claude", ".claude/skills/reflect-logs/SKILL.md", "mine"),
        ("claude", ".claude/skills/reflect-logs/notes.txt", "mine"),
        ("claude", ".claude/skills/other/SKILL.md", "---\r\nname: 'reflect-logs'\r\n---\r\n"),
        ("claude", ".claude/commands/Reflect-Logs.md", "mine"),
        ("claude", ".claude/commands/memory/reflect-logs.md", "mine"),
        ("claude", "dev/app/.claude/commands/reflect-logs.md", "mine"),
        ("codex", ".codex/skills/reflect-logs/SKILL.md", "mine"),
        ("codex", "dev/app/.agents/skills/reflect-logs/SKILL.md", "mine"),
        ("cursor", ".claude/skills/reflect-logs/SKILL.md", "mine"),
        ("opencode", ".agents/skills/reflect-logs/SKILL.md", "mine"),
        ("opencode", ".config/opencode/command/reflect-logs.md", "mine"),
        ("opencode", ".config/opencode/opencode.jsonc", '{//\n"command": {"reflect-logs": {}}}'),
    ],
)
def test_the_users_own_is_never_replaced_or_shadowed(unreflected, home, agent, place, text):
    write(home / ".claude.json", json.dumps({"projects": {str(home / "dev/app"): {}}}))
    theirs = write(home / place, text)
    before = snapshot(home)
    assert re.search(r"skipped +[/$]reflect-logs", unreflected("setup", agent).out)
    added = " ".join(snapshot(home).keys() - before.keys())
    assert "reflect-logs" not in added
    assert "reflection" in added
    assert theirs.read_bytes() == text.encode()
    unreflected("setup", agent, "--remove")
    assert snapshot(home) == before


def test_ours_gives_way_to_a_later_command_but_not_to_itself(unreflected, home):
    unreflected("setup", "claude")
    assert "skipped" not in unreflected("setup", "cursor").out
    write(home / ".claude/commands/log.md", "mine")
    assert "you have your own: ~/.claude/commands/log.md" in unreflected("setup", "claude").out
    assert not (home / ".claude/skills/log").exists()


def test_what_the_user_edited_is_kept(unreflected, home):
    unreflected("setup", "claude")
    skill, settings = home / ".claude/skills/log/SKILL.md", home / ".claude/settings.json"
    write(skill, edited_skill := skill.read_text() + "Also thank me.\n")
    write(settings, edited_hook := settings.read_text().replace("startup", "startup|clear"))
    for options in ((), ("--remove",)):
        assert unreflected("setup", "claude", *options).out.count("you edited it") == 2
        assert (skill.read_text(), settings.read_text()) == (edited_skill, edited_hook)
    assert os.listdir(home / ".claude/skills") == ["log"]


def test_an_older_installation_is_brought_up_to_date(unreflected, home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "other"))
    skill = write(home / "other/skills/log/SKILL.md", content.seal("old\n").replace("\n", "\r\n"))
    old = START_HOOK.settings([content.hook_entry(START_HOOK, "claude", "/old env/python")])
    settings = write(home / "other/settings.json", json.dumps(old))
    assert unreflected("setup", "claude").out.count("updated") == 2
    assert skill.read_text() == content.skill("log")
    [entry] = json.loads(settings.read_text())["hooks"]["SessionStart"]
    assert sys.executable in entry["hooks"][0]["command"]


def test_opencode_gains_skills_beside_the_commands_of_the_first_release(unreflected, home):
    folder = home / ".config/opencode"
    old = write(folder / "commands/reflect-logs.md", content.seal("Run `reflect --json`.\n"))
    edited = write(folder / "commands/log.md", content.seal("Log it.\n") + "Also thank me.\n")
    assert unreflected("setup", "opencode").code == 0
    assert "unreflected propose" in old.read_text()
    assert edited.read_text().endswith("Also thank me.\n")
    # Ours would compete with the edited one.
    assert set(os.listdir(folder / "skills")) == set(content.SKILLS) - {"log"}


def test_codex_is_told_once_to_trust_the_hook(unreflected, home, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(home / "other"))
    assert "trust it with `/hooks`" in unreflected("setup", "codex").out
    assert "hook codex" in (home / "other/hooks.json").read_text()
    assert "trust" not in unreflected("setup", "codex").out


def test_a_newer_receipt_is_refused(unreflected, home):
    write(Path(data_dir(), "setup.json"), '{"version": 2}')
    result = unreflected("setup", "claude")
    assert (result.code, "newer" in result.err) == (2, True)
    assert not (home / ".claude").exists()


# Is killed just before its nth change to the disk.
KILLER = """
import os, signal, sys
from unreflected_daemon.cli.main import main
left = int(sys.argv[1])
def audit(event, arguments):
    global left
    if event in ("os.rename", "os.remove", "os.rmdir"):
        left -= 1
        if left < 0:
            os.kill(os.getpid(), signal.SIGKILL)
import filelock
sys.addaudithook(audit)
main(sys.argv[2:])
"""


@pytest.mark.parametrize("options", [(), ("--remove",)])
def test_a_run_killed_at_any_step_is_finished_by_the_next(unreflected, home, options):
    settings = write(home / ".claude/settings.json", json.dumps(THEIRS, indent=2))
    before = snapshot(home)
    unreflected("setup", "claude")
    installed = snapshot(home)
    for step in range(40):
        unreflected("setup", "claude", *(() if options else ("--remove",)))
        command = [sys.executable, "-B", "-c", KILLER, str(step), "setup", "claude", *options]
        code = subprocess.run(command, capture_output=True).returncode
        name = ".claude/settings.json"
        assert settings.read_bytes() in (before[name], installed[name])
        assert unreflected("setup", "claude", *options).code == 0
        assert snapshot(home) == (before if options else installed)
        if code != -signal.SIGKILL:
            break
    assert code == 0
    assert step >= 5


def test_the_plugin_holds_what_setup_installs():
    folder = REPOSITORY / "packaging/plugin"
    found = {str(p.relative_to(folder)): p.read_text() for p in folder.rglob("*") if p.is_file()}
    readme = found.pop("README.md")
    assert found == content.claude_plugin()
    for name in content.SKILLS:
        assert f"/unreflected:{name}`" in readme
        assert content.skill(name).startswith(found[f"skills/{name}/SKILL.md"])


@pytest.mark.parametrize("name", ["reflect-logs", "reflection", "reflect-by-history"])
def test_every_command_in_a_skill_is_one_that_we_have(name):
    commands = re.findall(r"(?:`|^ +)unreflected ([^`\n]+)", content.skill(name), re.MULTILINE)
    assert len(commands) >= 3
    for command in commands:
        words = shlex.split(command.partition("<<")[0], comments=True)
        assert build_parser(words[:1]).parse_args(words).run

"""`setup AGENT --recall`."""

import json

import pytest

from tests.agents.test_setup import snapshot
from tests.helpers import write
from unreflected_daemon.agents.greeting import GREETINGS
from unreflected_daemon.agents.registry import AGENTS

FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "opencode": ".config/opencode/plugins/unreflected-recall.js",
}


@pytest.mark.parametrize("agent", FILES)
def test_it_is_off_until_asked_for_then_kept_until_removed(unreflected, home, agent):
    path = home / FILES[agent]
    assert "recall" not in unreflected("setup", agent).out.replace(str(home), "")
    assert not path.exists() or "--recall" not in path.read_text()
    assert unreflected("setup", agent, "--recall").out.count("recall hook") == 1
    installed = path.read_text()
    assert "--recall" in installed
    assert "Nothing to change" in unreflected("setup", agent).out
    assert path.read_text() == installed
    unreflected("setup", agent, "--remove")
    assert not path.parent.exists()


@pytest.mark.parametrize("plain_first", [False, True])
@pytest.mark.parametrize(
    "own",
    [
        '{\n  "model": "x"\n}\n',
        '{\n  "hooks": {}\n}\n',
        '{\n  "hooks": {\n    "PostToolUse": []\n  }\n}\n',
        '{\n  "hooks": {\n    "PostToolUse": [\n      {"matcher": "Edit"}\n    ]\n  }\n}\n',
    ],
)
def test_removal_leaves_the_settings_as_they_were(unreflected, home, own, plain_first):
    path = write(home / FILES["claude"], own)
    if plain_first:
        unreflected("setup", "claude")
    unreflected("setup", "claude", "--recall")
    assert path.read_text().count("hook claude") == 4
    unreflected("setup", "claude", "--remove")
    assert path.read_text() == own


@pytest.mark.parametrize("agent", FILES)
def test_it_can_be_removed_alone(unreflected, home, agent):
    before = snapshot(home)
    unreflected("setup", agent)
    plain = snapshot(home)
    unreflected("setup", agent, "--recall")
    assert snapshot(home) != plain
    out = unreflected("setup", agent, "--recall", "--remove").out
    assert "start hook" not in out and "Removed the recall hook from" in out
    assert snapshot(home) == plain
    assert "Nothing to remove" in unreflected("setup", agent, "--recall", "--remove").out
    unreflected("setup", agent, "--remove")
    assert snapshot(home) == before


def test_a_part_that_was_deleted_is_noticed_and_put_back(unreflected, home):
    unreflected("setup", "claude", "--recall")
    path = home / FILES["claude"]
    settings = json.loads(path.read_text())
    del settings["hooks"]["PostToolUseFailure"]
    path.write_text(json.dumps(settings))
    assert "missing, or from another installation: recall hook" in unreflected("doctor").out
    unreflected("setup", "claude")
    assert "PostToolUseFailure" in path.read_text()


def test_an_edited_hook_is_neither_called_sound_nor_removed(unreflected, home):
    unreflected("setup", "claude", "--recall")
    path = home / FILES["claude"]
    path.write_text(path.read_text().replace('"timeout": 5', '"timeout": 15'))
    assert "recall hook (edited, so not checked)" in unreflected("doctor").out
    closing = unreflected("setup", "claude", "--recall", "--remove").out.splitlines()[-1]
    assert "still in Claude Code" in closing and "--recall" in path.read_text()


def test_cursor_is_told_why_not(unreflected, home):
    done = unreflected("setup", "cursor", "--recall")
    assert done.code == 2 and "no hook that can answer a failed command" in done.err
    assert not (home / ".cursor").exists()


def test_every_agent_has_a_greeting():
    assert list(GREETINGS) == list(AGENTS)

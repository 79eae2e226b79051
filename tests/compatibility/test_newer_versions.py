"""A file of a later release is refused by name, and is still there for that release."""

import contextlib
import json
import sqlite3

import pytest

from tests.helpers import write
from unreflected_daemon.daemon.nudging.memory import MemoryFile
from unreflected_daemon.support.config_edit import save_roots
from unreflected_daemon.support.errors import UserError

STATE, DATA = ".local/state/unreflected", ".local/share/unreflected"


def from_the_future(path):
    if path.suffix == ".db":
        with contextlib.closing(sqlite3.connect(path)) as db:
            db.execute("PRAGMA user_version = 99")
    elif path.suffix == ".toml":
        write(path, path.read_text().replace("version = 1", 'version = 2\nlater = "key"'))
    else:
        write(path, json.dumps({"version": 99, "another": ["shape"]}))
    return path.read_bytes()


@pytest.mark.parametrize(
    ("name", "command"),
    [
        (".config/unreflected/config.toml", "history app"),
        (f"{STATE}/snooze.json", "snooze 1h"),
        (f"{STATE}/snooze.json", "snooze --off"),
        (f"{DATA}/sessions.db", "sessions --all"),
        (f"{DATA}/sessions.db", "mark --session first --project /home/dev/app"),
        (f"{DATA}/sessions.db", "forget app"),
        (f"{DATA}/forgotten.json", "forget app"),
        (f"{DATA}/forgotten.json", "sessions --all"),
        (f"{DATA}/fixes.json", "fix undo aaaaaa --project app"),
        (f"{DATA}/fixes.json", "fix list"),
        (f"{DATA}/proposals.json", "forget app"),
        (f"{DATA}/setup.json", "setup cursor"),
        (f"{DATA}/setup.json", "setup cursor --remove"),
    ],
)
def test_a_command_refuses(unreflected, home, name, command):
    before = from_the_future(home / name)
    code, _, err = unreflected(*command.split())
    assert code == 2
    assert f"{home / name}: " in err
    assert "newer unreflected" in err
    assert (home / name).read_bytes() == before


def test_roots_are_not_saved_into_newer_settings(home):
    path = home / ".config/unreflected/config.toml"
    before = from_the_future(path)
    with pytest.raises(UserError, match="newer unreflected"):
        save_roots([str(home / "app")])
    assert path.read_bytes() == before


def test_status_says_so_and_does_not_fail_a_prompt(unreflected, home):
    before = from_the_future(home / STATE / "status.json")
    code, out, err = unreflected("status")
    assert code == 0
    assert "newer unreflected" in out + err
    assert (home / STATE / "status.json").read_bytes() == before


def test_nudges_go_on_without_their_memory(home):
    before = from_the_future(home / STATE / "nudges.json")
    file = MemoryFile()
    file.memory = file.memory._replace(reminders=1)
    file.flush()
    assert "newer unreflected" in file.trouble.message
    assert (home / STATE / "nudges.json").read_bytes() == before

import os
import plistlib
import shutil
import subprocess
import sys

import pytest

from tests.helpers import REPOSITORY, configure, write
from unreflected_daemon.daemon.service import launchd, systemd
from unreflected_daemon.daemon.service.spec import Spec, current_spec
from unreflected_daemon.support.config import load_config
from unreflected_daemon.support.config_edit import save_roots
from unreflected_daemon.support.errors import UserError

ODD_NAMES = ["a b", "100%h", "$HOME ${HOME}", 'say "hi"', "it's", "back\\slash", "é<&>", "a\nb"]


@pytest.mark.parametrize(
    ("manager", "name"), [(systemd, systemd.UNIT), (launchd, f"{launchd.LABEL}.plist")]
)
def test_the_reference_copies_are_what_we_write(manager, name):
    spec = Spec(("/path/to/venv/bin/python", *current_spec().command[1:]), {})
    assert (REPOSITORY / "packaging" / name).read_text() == manager.render(spec)


def test_the_plist_holds_any_path():
    spec = Spec(tuple(ODD_NAMES), {"CODEX_HOME": "<&>"})
    agent = plistlib.loads(launchd.render(spec).encode())
    assert (agent["ProgramArguments"], agent["EnvironmentVariables"]) == (
        ODD_NAMES,
        spec.environment,
    )


@pytest.fixture
def launchctl(home, monkeypatch):
    """Takes the exit statuses of `bootstrap`, of which the last repeats; gives a file of calls."""

    def stand_in(*codes):
        cases = " ".join(f"{n}) code={code};;" for n, code in enumerate(codes, 1))
        script = f"""#!/bin/sh
            [ "$1" = print ] && exit 113
            [ "$1" = bootstrap ] || exit 0
            echo >> ~/calls
            case $(grep -c '' ~/calls) in {cases} *) code={codes[-1]};; esac
            echo "Bootstrap failed: $code" >&2; exit $code"""
        write(home / "bin/launchctl", script).chmod(0o755)
        monkeypatch.setenv("PATH", f"{home}/bin:{os.environ['PATH']}")
        return home / "calls"

    return stand_in


def test_bootstrap_is_retried_while_launchd_unloads(launchctl):
    calls = launchctl(5, 5, 5, 0)
    launchd.start()
    assert calls.read_text() == "\n" * 4


@pytest.mark.parametrize("code", [5, 1])
def test_a_lasting_refusal_is_reported(launchctl, monkeypatch, code):
    launchctl(code)
    monkeypatch.setattr(launchd, "_BOOTOUT_SECONDS", 0.2)
    with pytest.raises(UserError, match=f"Bootstrap failed: {code}"):
        launchd.start()


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
def test_systemd_knows_every_key(home):
    unit = write(home / systemd.UNIT, systemd.render(current_spec()))
    done = subprocess.run(["systemd-analyze", "--user", "verify", unit], capture_output=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, b"")


def test_systemd_runs_a_program_at_any_path(systemctl, home):
    script = "import os, sys; open(sys.argv[1], 'w').write(os.environ['VALUE'])"
    for name in ODD_NAMES:
        folder = home / name
        folder.mkdir()
        (folder / "python").symlink_to(sys.executable)
        spec = Spec((f"{folder}/python", "-c", script, f"{folder}/seen"), {"VALUE": name})
        write(systemd.service_file(), systemd.render(spec).replace("=notify", "=oneshot"))
        systemctl("daemon-reload")
        systemctl("reset-failed")
        systemctl("start", systemd.UNIT)
        assert (folder / "seen").read_text() == name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("roots", ["", 'Roots = [\r\n  "/a",  # first\r\n]\r\n'])
def test_roots_are_added_to_settings_that_otherwise_stay(home, encoding, roots):
    rest = '[nudge]  # quiet\r\nsettle = "5s"\r\n'
    path = configure((roots + rest).encode(encoding))
    save_roots(["/a", f"{home}/b", "/a"])
    text = path.read_bytes().decode(encoding)
    assert load_config().roots == ("/a", f"{home}/b")
    assert text.endswith(rest)
    assert ("# first" in text) == bool(roots)

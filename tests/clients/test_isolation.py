"""What the other tests rely on: nothing of the real machine's network or environment is there."""

import psutil
import pytest

pytestmark = pytest.mark.clients("claude")


def test_only_loopback_and_our_own_variables_are_there(box, monkeypatch):
    monkeypatch.setenv("A_REAL_KEY", "secret")
    code = "import socket; print(*(name for _, name in socket.if_nameindex()))"
    assert "lo" in (inside := box.run("python3", "-c", code).stdout.split())
    assert not set(inside) & {name for name, s in psutil.net_if_stats().items() if s.isup} - {"lo"}
    assert "A_REAL_KEY" not in box.run("env").stdout


def test_nothing_outlives_the_box(box):
    def left():
        found = psutil.process_iter(["cmdline"])
        return [each for each in found if str(box.project) in (each.info["cmdline"] or ())]

    box.run("sh", "-c", 'setsid sh -c "sleep 600; :" "$0" >/dev/null 2>&1 &', box.project)
    assert left()
    box.close()
    assert not left()

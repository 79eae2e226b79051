import os
import subprocess
import sys

import pytest

from tests.helpers import UNREFLECTED, configure
from unreflected_daemon.support.config import Config, load_config
from unreflected_daemon.support.errors import UserError

SAMPLE = 'roots = ["~/dev"]\n[nudge]\nsettle = "0s"\nremind = "never"\nquiet_hours = "22:00-8:00"\n'


def test_no_file_gives_the_defaults():
    assert load_config() == Config()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_reads_a_file_however_it_was_saved(home, encoding, newline):
    configure(SAMPLE.replace("\n", newline).encode(encoding))
    config = load_config()
    assert config.roots == (f"{home}/dev",)
    assert config.nudge[1:] == (0, 12 * 3600, None, (22 * 60, 8 * 60))


@pytest.mark.parametrize(
    ("text", "meant"),
    [("[nudge]\ncooldwn = 1", "nudge.cooldown"), ('settle = "1m"', "nudge.settle")],
)
def test_an_unknown_key_suggests_the_right_one(text, meant):
    configure(text)
    (warning,) = load_config().warnings
    assert f"did you mean '{meant}'" in warning.message


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("roots = [", "Invalid value"),
        ('roots = "~/dev"', "roots: must be a list"),
        ('[nudge]\nsettle = "soon"', "nudge.settle: 'soon' is not a duration"),
        ('[nudge]\nsettle = "-1m"', "is not a duration"),
        ('[nudge]\nquiet_hours = "25:00-1:00"', "must look like"),
        ('[model]\nurl = "http://localhost"', "needs either url and name"),
        ("version = 2", "newer unreflected"),
    ],
)
def test_a_wrong_value_names_the_file_and_the_cause(text, cause):
    path = configure(text)
    with pytest.raises(UserError) as raised:
        load_config()
    assert str(path) in str(raised.value)
    assert cause in str(raised.value)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, file names are always UTF-8")
def test_a_folder_that_the_locale_cannot_write_is_named():
    configure('[sessions]\nsources = ["~/café"]')
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run([*UNREFLECTED, "sessions"], env=ascii_only, capture_output=True)
    assert done.returncode == 2 and b"sessions.sources" in done.stderr

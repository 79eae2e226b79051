"""Every test runs in a throwaway home folder, cut off from the desktop and from any agent."""

import os
import signal
import tarfile
import time
from typing import NamedTuple

import freezegun
import pytest
from hypothesis import HealthCheck, settings

from tests.helpers import PUBLIC_DATA, isolated_environment

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")
freezegun.configure(extend_ignore_list=["_pytest.timing"])  # or --durations is nonsense
# A shell's background job ignores Ctrl-C, and so would every command that the tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_xdist_auto_num_workers(config):
    """The whole quick suite is shared out; chosen files and the slow suite run in this process.

    Many tests wait for a daemon, so there are more workers than cores.
    """
    is_whole = config.args == ["tests"] and not config.option.keyword
    return min(os.cpu_count() + 1, 8) if is_whole and config.option.markexpr != "slow" else 0


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"public_data", "systemctl"}.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """The home folder, which is also the working directory."""
    folder = tmp_path_factory.mktemp("home").resolve()
    wanted = isolated_environment(folder)
    for name in set(os.environ) - set(wanted) - {"PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    for name, value in wanted.items():
        monkeypatch.setenv(name, value)
    time.tzset()
    monkeypatch.chdir(folder)
    return folder


class Result(NamedTuple):
    code: int
    out: str
    err: str


def _in_process(main, capsys):
    def run(*arguments):
        capsys.readouterr()
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        return Result(code, *capsys.readouterr())

    return run


@pytest.fixture
def unreflected(capsys):
    """Runs `unreflected` in this process, where frozen time applies."""
    from unreflected_daemon.cli.main import main

    return _in_process(main, capsys)


@pytest.fixture
def unreflected_logs(capsys):
    from unreflected_daemon.cli.logs import main

    return _in_process(main, capsys)


@pytest.fixture(scope="session")
def public_data(tmp_path_factory):
    """Unpacks a set of public transcripts by name, once. Tests must not write into it."""
    folder = tmp_path_factory.mktemp("public").resolve()

    def unpacked(name):
        archive = PUBLIC_DATA / f"{name}.tar.xz"
        if not archive.exists():
            pytest.skip(f"the public transcripts are not at {archive}")
        place = folder / archive.name.partition(".")[0]
        if not place.exists():
            with tarfile.open(archive) as tar:
                tar.extraction_filter = getattr(tarfile, "data_filter", None)
                tar.extractall(folder)
        return place

    return unpacked

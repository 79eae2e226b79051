import pytest

from tests.cli.proposing import nagged
from tests.fixtures import desktop, dev, start_daemon, systemctl  # noqa: F401


@pytest.fixture
def owner(home, monkeypatch):
    """We are in a project whose owner keeps asking for one thing. Gives it, and the evidence."""
    project, evidence = nagged(home)
    monkeypatch.chdir(project)
    return project, evidence

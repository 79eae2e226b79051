"""A test that takes `box` or `client` runs once for each real client, unless it names some:

@pytest.mark.clients("claude", "opencode2")
def test_a_rule_is_read(box, client):
    box.write(client.instructions, "- Use tabs.")
    first, second = box.session("List the files", client.shell("ls"), "There is one.")
    assert "Use tabs" in first and "README.md" in second.news
"""

import pytest

from tests.clients.box import Box
from tests.clients.catalogue import CLIENTS
from tests.clients.namespace import why_unavailable


def pytest_generate_tests(metafunc):
    if "client" in metafunc.fixturenames:
        chosen = metafunc.definition.get_closest_marker("clients")
        metafunc.parametrize("client", chosen.args if chosen else list(CLIENTS), indirect=True)


@pytest.fixture
def client(request):
    client = CLIENTS[request.param]
    if reason := why_unavailable() or client.why_absent():
        pytest.skip(reason)
    return client


@pytest.fixture
def box(client, tmp_path_factory):
    box = Box(tmp_path_factory.mktemp(client.name).resolve(), client)
    try:
        box.prepare()
        yield box
    finally:
        box.close()

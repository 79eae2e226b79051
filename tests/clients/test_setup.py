"""What `setup` and the plugin install is what the real clients load."""

import shutil

import pytest

from tests.helpers import REPOSITORY
from unreflected_daemon.agents.content import SKILLS

FIRST_STEP = "Run `unreflected brief`"
PLUGIN = REPOSITORY / "packaging/plugin"


def test_the_model_is_offered_the_skills_and_can_load_one(box, client):
    box.unreflected("setup", client.agent)
    offer, loaded = box.session("What keeps going wrong?", client.skill("reflect-by-history"))
    assert offer.skills >= set(SKILLS)
    assert FIRST_STEP not in offer
    assert FIRST_STEP in loaded.news

    box.unreflected("setup", client.agent, "--remove")
    (offer,) = box.session("What keeps going wrong?")
    assert not offer.skills & set(SKILLS)


@pytest.mark.clients("claude", "codex", "opencode1")
def test_the_user_can_call_a_skill_by_name(box, client):
    box.unreflected("setup", client.agent)
    prompt, flags = {
        "claude": ("/reflect-by-history last week", ()),
        "codex": ("$reflect-by-history last week", ()),
        "opencode": ("last week", ("--command", "reflect-by-history")),
    }[client.agent]
    (request,) = box.session(prompt, flags=flags)
    assert FIRST_STEP in request
    assert "last week" in request


@pytest.mark.clients("claude")
def test_the_plugin_is_valid_and_its_skills_are_offered(box, client):
    plugin = shutil.copytree(PLUGIN, box.path("~/plugin"))
    for target in (plugin, plugin / ".claude-plugin/plugin.json"):
        box.run("claude", "plugin", "validate", "--strict", target)
    box.run("claude", "plugin", "marketplace", "add", plugin)
    box.run("claude", "plugin", "install", "unreflected@unreflected")
    offer, loaded = box.session("Reflect", client.skill("unreflected:reflect-by-history"))
    assert offer.skills >= {f"unreflected:{name}" for name in SKILLS}
    assert FIRST_STEP in loaded.news

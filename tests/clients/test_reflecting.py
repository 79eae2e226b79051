"""From the skill, or from `--with`, to a fix that the next session is given."""

import re
import shlex

import pytest

from tests.cli.proposing import RULE, WISHES, answer, fix, proposal
from unreflected_daemon.advice.pages import paginate


@pytest.fixture
def nagged(box, client):
    box.write(client.instructions, "# Shop\n\n## Testing\n\n- Keep tests fast.\n")
    for wish in WISHES[:2]:
        box.session(wish, "I will.")
    box.let_days_pass()


def answer_to(brief, client):
    """It knows the sessions only from the brief."""
    found = re.findall(r"## ([\w-]+), .*\n#\d+ \w+: \W*([\w ]+)", brief.replace("\\n", "\n"))
    evidence = [{"session": name, "quote": quote} for name, quote in found]
    return answer(proposal(evidence, fix=fix(path=client.instructions)))


def handing_over(client):
    def step(request):
        return client.shell(
            f"echo {shlex.quote(answer_to(request.news, client))} | unreflected propose -"
        )

    return step


def test_the_skill_leads_to_a_fix_that_the_next_session_reads(box, client, nagged):
    box.unreflected("setup", client.agent)

    def apply(request):
        (name,) = re.findall(r"Accepted (\w+) \(recurring, 2 sessions", request.news)
        return client.shell(f"unreflected fix apply {name} --yes")

    # As a user of Codex allows, once it has asked.
    flags = ["--add-dir", box.path("~/.local/share/unreflected")] * (client.agent == "codex")
    box.path("~/.local/share/unreflected").mkdir(parents=True, exist_ok=True)
    first, skill, brief, *_ = box.session(
        "What keeps going wrong? Fix it.",
        client.skill("reflect-by-history"),
        client.shell("unreflected brief"),
        handing_over(client),
        apply,
        flags=flags,
    )
    assert RULE not in first and "unreflected propose" in skill.news and "Page 1 of 1" in brief.news
    (request,) = box.session("Add a basket page")
    assert RULE in request


# Given a model that it does not know, Codex passes only 10 kB; the skill says what to do then.
@pytest.mark.clients("claude", "codex-scripts", "opencode1", "opencode2")
@pytest.mark.parametrize("line", ["the quick brown fox", "浏览器里的购物车页面"])
def test_the_fullest_page_reaches_the_model_whole(box, client, line):
    page = paginate([f"{line}\n" * 4000])[0]
    box.write("page.txt", page)
    _, shown = box.session("Read it", client.shell("cat page.txt"))
    assert shown.news.count(line) == page.count(line)


@pytest.mark.clients("codex")
def test_in_the_sandbox_it_says_what_to_do(box, client, nagged):
    box.unreflected("sessions")
    *_, refused = box.session(
        "Reflect on it all", client.shell("unreflected brief"), handing_over(client)
    )
    assert "ask to run this same command outside it" in refused.news

    box.let_days_pass()
    brief = box.unreflected("brief").stdout
    name = box.unreflected("propose", "-", stdin=answer_to(brief, client)).stdout.split()[1]
    _, refused = box.session("Apply it", client.shell(f"unreflected fix apply {name} --yes"))
    assert "ask to run this same command outside it" in refused.news
    assert RULE not in box.path(client.instructions).read_text()


def test_history_with_the_agent_needs_no_settings(box, client, nagged):
    box.model.script(lambda request: answer_to(request.text, client))
    (finding,) = box.json("history", "--with", client.agent)["findings"]
    assert (finding["author"], len(finding["sessions"])) == ("model", 2)
    assert len(box.json("sessions")["sessions"]) == 2

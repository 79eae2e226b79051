import re

import pytest

from tests.builders import edits, fails, replies, runs, says, session
from tests.cli.fix_workspace import make_project
from tests.cli.proposing import WISHES, nagged, talk
from unreflected_daemon.advice.pages import PAGE_LIMIT, paginate
from unreflected_daemon.advice.retelling import Reteller
from unreflected_daemon.app import briefing
from unreflected_daemon.evidence.observe import observe


def pages_of(unreflected, *arguments):
    count = int(unreflected("brief", *arguments).out.split()[-1])
    return [unreflected("brief", *arguments, "--page", n + 1).out for n in range(count)]


def told(*events):
    one = session(*events)
    return Reteller([], {one.id: "abc"}).lines(one, observe(one))[1:]


def test_a_message_comes_with_what_provoked_it():
    lines = told(
        says("/clear", via="command"),
        edits("/home/dev/app/src/cart.py"),
        runs("cd /home/dev/app && make test 2>&1 | tail"),
        replies("All done."),
        runs("git push", outcome="rejected"),
        says("not before\nI have seen it"),
    )
    assert lines == [
        "  edited cart.py; ran make test, git push\n  agent: All done.\n"
        "  STOPPED by the user at Bash git push\n#5 USER: not before I have seen it"
    ]


def test_a_policys_refusal_is_not_told_as_the_users():
    refused = runs("git push", outcome="rejected")
    refused.by_policy = True
    assert "STOPPED" not in "".join(told(says("ship it"), refused, says("try again")))


def test_a_paste_is_cut_in_its_middle_and_told_once():
    text = f"look at this {'line of a log ' * 500} and mend it"
    first, second = told(says(text), says(text))
    assert first.startswith("#0 USER: look at this") and first.endswith("and mend it")
    assert len(first) < 1100 and len(second) < 120


def test_a_lone_failure_is_told_with_its_recovery():
    (line,) = told(fails("python x.py", "python: command not found"), runs("python3 x.py"))
    assert line.endswith("python: command not found | then `python3 x.py` worked")


def test_it_holds_the_task_the_instructions_and_the_messages_newest_first(home, unreflected):
    project, _ = nagged(home)
    talk(project, "use ghp_" + "a1B2" * 9, 1)
    (page,) = pages_of(unreflected, project)
    assert page.startswith("# Task\n") and "| - Keep tests fast." in page and "a1B2" not in page
    assert page.index(WISHES[2]) < page.index(WISHES[1]) < page.index(WISHES[0])
    assert WISHES[0] not in unreflected("brief", project, "--last", "2").out


def test_a_failure_is_told_as_one_group_and_its_surroundings_can_be_shown(home, unreflected):
    project = make_project(home)
    (page,) = pages_of(unreflected, project)
    places = re.findall(r"(\w{8}) #(\d+) `python -m pytest` -> ", page)
    assert "- 6 of 6 sessions" in page and len(places) == 2 and not re.search(r"#\d+ failed", page)
    name, number = places[0]
    shown = unreflected("sessions", project, "--show", name, "--around", number).out
    assert f"#{number} Bash (failed) python -m pytest\n    output: " in shown


def test_the_oldest_sessions_are_left_out_and_it_says_so(home, unreflected, monkeypatch):
    monkeypatch.setattr(briefing, "MOST_PAGES", 1)
    project, _ = nagged(home)
    for number in range(30):
        talk(project, f"task {number}: " + "word " * 190, 1 + number / 10)
    (page,) = pages_of(unreflected, project)
    left = 33 - page.count("\n## ")
    assert "task 0:" in page and WISHES[0] not in page and f"oldest {left} sessions" in page


@pytest.mark.parametrize(
    "name", ["agent-swarm", "context-evaluator", "histories/oh-my-posh", "session-bridge"]
)
def test_a_public_history_fits_eight_pages(unreflected, public_data, home, name):
    pages = pages_of(unreflected, home, "--source", public_data(name))
    assert len(pages) <= 8 and max(map(len, pages)) <= PAGE_LIMIT and "That is all." in pages[-1]


def test_a_page_in_a_dense_script_is_within_what_an_agent_passes():
    text = "浏览器" * 9000
    pages = paginate([text])
    assert 29_000 < max(len(page.encode()) for page in pages) < 30_000
    assert "".join(page.split("\n")[0] for page in pages) == text

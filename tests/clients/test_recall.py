"""A failure that earlier sessions cured puts its hint in the very next request."""

from tests.clients.test_failures import CHECK, TASKS
from tests.clients.test_fixes import trust_hooks
from tests.helpers import wait_for
from unreflected_daemon.support.marks import HINT_MARK

ADVICE = "Try `./check --local` instead"


def test_a_known_cure_reaches_the_model_once_and_is_not_read_back(box, client):
    box.write("check", CHECK)
    fails, works = client.shell("./check"), client.shell("./check --local")
    for task in TASKS[:2]:
        box.session(task, fails, works, "It is done.")
        box.let_days_pass()
    box.unreflected("setup", client.agent, "--recall")
    trust_hooks(box)

    # No command of ours and no daemon has read those sessions: the hook itself has it done.
    box.session("Say hello", "Hello.")
    wait_for(lambda: list(box.home.glob(".cache/unreflected/hints/*.json")), seconds=60)

    first, hinted, _, last = box.session(TASKS[2], fails, fails, works, "It is done.")
    assert HINT_MARK not in first and ADVICE in hinted.news
    assert last.text.count(HINT_MARK) == 1
    _, piped, _ = box.session(TASKS[3], client.shell("./check 2>&1 | tail -5"), works, "Done.")
    assert ADVICE in piped.news

    (hint,) = box.json("fix", "list")["hints"]
    assert (hint["given"], hint["succeeded"]) == (2, 2)
    assert box.json("search", "cured this failure")["hits"] == []
    (finding,) = box.json("history")["findings"]
    assert (finding["id"], len(finding["sessions"])) == (hint["id"], 4)

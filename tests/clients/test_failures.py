"""What a real client writes about its sessions is what the product reads."""

TASKS = ("Add a basket page", "Round the prices", "Rename the order table", "Speed up the search")
CHECK = """#!/bin/sh
[ "$1" = --local ] || { echo "error: cannot reach the build cache; pass --local" >&2; exit 3; }
echo "12 checks passed"
"""


def test_a_failure_in_four_sessions_becomes_a_finding(box, client):
    box.write("check", CHECK)
    for task in TASKS:
        box.session(task, client.shell("./check"), client.shell("./check --local"), "It is done.")
        box.let_days_pass()

    listed = box.json("sessions")
    counts = [(s["agent"], s["tool_calls"], s["tool_errors"]) for s in listed["sessions"]]
    assert counts == [(client.agent, 2, 1)] * len(TASKS)

    report = box.json("history")
    assert listed["warnings"] == report["warnings"] == []
    (finding,) = report["findings"]
    assert (finding["kind"], finding["recurring"]) == ("error", True)
    assert set(finding["sessions"]) == {each["id"] for each in listed["sessions"]}
    assert "cannot reach the build cache" in finding["evidence"][0]["quote"]
    assert "./check --local" in finding["fix"]["changes"][0]["draft"]

"""What a report says of the fixes that are in place, and of two periods."""

import json

from tests.cli.fix_workspace import FAILING, PASSING, add_sessions, make_project


def test_only_a_working_fix_has_saved_steps_at_the_old_rate_and_cost(
    home, unreflected, monkeypatch
):
    monkeypatch.chdir(project := make_project(home))

    def report():
        return json.loads(unreflected("history", "--scope", "all", "--json").out)

    (finding,) = report()["findings"]
    name, each = finding["id"], finding["impact"]["steps"] / 6
    unreflected("fix", "apply", name, "--yes")
    add_sessions(project, 2, PASSING)
    assert report()["fixes"] == [{"id": name, "verdict": "too_early", "steps_saved": None}]

    add_sessions(project, 7, PASSING)
    add_sessions(project, 1, FAILING, PASSING)
    assert report()["fixes"] == [{"id": name, "verdict": "working", "steps_saved": 9 * each}]
    counts = "6 of 6 sessions before, 1 of 10 since"
    assert counts in unreflected("history", "--summary").out
    assert counts in unreflected("fix", "list").out

    unreflected("fix", "undo", name)
    assert report()["fixes"] == []


def test_two_periods_share_no_session(home, unreflected):
    project = make_project(home)
    old, new = (
        json.loads(unreflected("history", project, option, "3.5d", "--json").out)["findings"][0]
        for option in ("--until", "--since")
    )
    assert old["id"] == new["id"] and not set(old["sessions"]) & set(new["sessions"])
    assert [(len(one["sessions"]), one["earlier_sessions"]) for one in (old, new)] == [
        (4, 0),
        (2, 4),
    ]

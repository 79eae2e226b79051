import json
import re
from pathlib import Path

import pytest

from tests.helpers import write


def test_a_version_1_proposal_is_still_a_finding(unreflected, home):
    sample = Path(__file__).with_name("version_1") / "proposals.json"
    write(home / ".local/share/unreflected/proposals.json", sample.read_bytes())
    report = json.loads(unreflected("history", "/home/dev/app", "--json", "--no-model").out)
    (finding,) = (each for each in report["findings"] if each["author"] == "model")
    assert finding["sessions"] == ["first", "second"]
    assert "`make test`" in finding["fix"]["changes"][0]["draft"]


@pytest.mark.parametrize("odd", ["NaN", "-1", "1e300"])
def test_an_impossible_number_is_damage_that_stops_no_report(unreflected, home, odd):
    text = (Path(__file__).with_name("version_1") / "proposals.json").read_text()
    damaged = re.sub(r'"at": [\d.]+', f'"at": {odd}', text)
    write(home / ".local/share/unreflected/proposals.json", damaged)
    report = json.loads(unreflected("history", "/home/dev/app", "--json", "--no-model").out)
    assert [each["code"] for each in report["warnings"]] == ["proposals_unreadable"]
    assert "proposals.json: is damaged" in unreflected("doctor").out

import json
from pathlib import Path

from tests.helpers import write


def test_a_version_1_proposal_is_still_a_finding(unreflected, home):
    sample = Path(__file__).with_name("version_1") / "proposals.json"
    write(home / ".local/share/unreflected/proposals.json", sample.read_bytes())
    report = json.loads(unreflected("history", "/home/dev/app", "--json").out)
    (finding,) = (each for each in report["findings"] if each["author"] == "model")
    assert finding["sessions"] == ["first", "second"]
    assert "`make test`" in finding["fix"]["changes"][0]["draft"]

import json

from tests.report.samples import DRAFT, finding, report, trend
from unreflected_daemon.report.document import report_document


def test_every_finding_is_there_in_full_and_nothing_internal():
    findings = [finding(n) for n in range(12)] + [finding(12, fix=None)]
    text = json.dumps(report_document(report(*findings, trend=trend())))
    assert not any(word in text for word in ("internal-expression", "signature", "trifle"))
    document = json.loads(text)
    assert document["scope"]["from"] == "2026-03-14T10:00:00+00:00"
    assert document["primitives"]["used"] == {"review": 4}
    assert document["trend"]["points"][1]["failures"] == 3
    *_, last_fixed, unfixed = document["findings"]
    assert len(document["findings"]) == 13
    assert unfixed["fix"] is None
    assert last_fixed["fix"]["changes"][0]["draft"] == DRAFT
    assert last_fixed["impact"]["tokens"] is None
    assert last_fixed["evidence"][0]["at"] == "2026-03-02T10:00:00+00:00"
    assert last_fixed["risk"] == {"level": "HIGH", "text": "Any session that runs the tests."}

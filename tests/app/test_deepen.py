import pytest
from msgspec.structs import replace

from tests.llm.server import completion, serving
from unreflected_daemon.agents.changes import Change, Fix
from unreflected_daemon.app.deepen import deepen, prompts
from unreflected_daemon.report.model import Evidence, Finding, Impact, Report, Risk, Scope
from unreflected_daemon.sessions.model import MODEL_CALL_MARK

NOTE = "The agent runs `make test` out of habit, and nothing tells it otherwise."
DRAFT = "Always test with `just test`."
GOOD = completion(f"**Cause:** {NOTE}\nDRAFT: {DRAFT}")


def report(count=1, quote="No rule to make target 'test'", artifact="rule"):
    change = Change(path="/app/CLAUDE.md", section=None, draft="Use `just test`.", action="append")
    seen = Evidence(session="a", at=1, source="/a.jsonl", line=1, quote=quote, context="make test")
    finding = Finding(
        id="",
        kind="error",
        recurring=True,
        title="`make test` fails",
        projects=("/app",),
        sessions=("a",),
        earlier_sessions=0,
        seen_at=(1.0,),
        evidence=(seen,) * 40,
        what_happened="It failed in 4 sessions.",
        impact=Impact(steps=8, seconds=None, tokens=None, text="8 steps"),
        root_cause="There is no such target.",
        fix=Fix(artifact=artifact, changes=(change,), why="It is read first."),
        risk=Risk("LOW", ""),
        signature=None,
    )
    scope = Scope(name="all", sessions=4, available=4, start=None, end=None, reason="")
    findings = tuple(replace(finding, id=f"f{number}") for number in range(count))
    return Report(project="/app", scope=scope, findings=findings)


def test_only_the_two_model_fields_of_the_top_findings_change():
    plain = report(5)
    with serving(GOOD) as server:
        deeper, notices = deepen(plain, server.settings)
    filled = [replace(each, model_note=NOTE, model_draft=DRAFT) for each in plain.findings[:3]]
    assert (deeper, notices) == (replace(plain, findings=(*filled, *plain.findings[3:])), [])
    sent = [request["body"]["messages"][0]["content"] for request in server.requests]
    assert sent == prompts(plain)


def test_a_prompt_is_marked_redacted_and_small():
    secret = "ghp_" + "a1B2c3D4e5" * 4
    (prompt,) = prompts(report(quote=f"{'x ' * 110}{secret} {'y ' * 9000}"))
    assert prompt.startswith(MODEL_CALL_MARK)
    assert secret[:12] not in prompt
    assert len(prompt) < 5000


def test_a_hook_is_not_reworded():
    with serving(completion("CAUSE: The agent runs it out of habit.\nDRAFT: Do not.")) as server:
        (finding,) = deepen(report(artifact="hook"), server.settings)[0].findings
    assert (finding.model_note, finding.model_draft) == ("The agent runs it out of habit.", None)


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("CAUSE: It has now failed in 9 sessions.", "number"),
        (f"CAUSE: {NOTE}\nDRAFT: First run `make clean` there.", "quotation"),
        (f"CAUSE: {NOTE}\nDRAFT: Always use `make test` instead.", "advice"),
        ("CAUSE: one to three sentences on why this happens.", "repeated the prompt"),
        ("It is a habit, most likely.", "form"),
    ],
)
def test_a_failed_check_costs_only_that_finding(answer, reason):
    plain = report(2)
    with serving(completion(answer), GOOD) as server:
        deeper, (notice,) = deepen(plain, server.settings)
    assert deeper.findings[0] == plain.findings[0]
    assert deeper.findings[1].model_note == NOTE
    assert notice.code == "model_rejected"
    assert "f0" in notice.message
    assert reason in notice.message


def test_a_model_that_is_down_is_asked_once():
    with serving((500, b"")) as server:
        deeper, notices = deepen(report(3), server.settings)
    assert deeper == report(3)
    assert [notice.code for notice in notices] == ["model_failed"]
    assert len(server.requests) == 1

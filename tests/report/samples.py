"""Reports written by hand: an ordinary one, and one whose every text is hostile."""

from msgspec.structs import replace

from tests.builders import PROJECT, START
from unreflected_daemon.agents.changes import Change, Fix
from unreflected_daemon.problems.signature import Signature
from unreflected_daemon.report.model import (
    Applied,
    Dropped,
    Evidence,
    Finding,
    Impact,
    Lead,
    PrimitiveUsage,
    Report,
    Risk,
    Scope,
    Trend,
    TrendPoint,
)
from unreflected_daemon.verify.verdict import Exposure, Tally, Verdict

DAY = 86400
TIMES = tuple(START + number * DAY * 0.4 for number in range(40))
DRAFT = (
    "---\nname: check\n---\n\n"
    "- Run the tests with `uv run pytest`, never with a bare `pytest`: outside the project's"
    " environment it cannot import the package.\n\t```sh\n  uv run pytest  -q\n```"
)
HOSTILE = (
    "</title></script></pre><script>document.title='owned'</script>"
    '<img src=x.png onerror="alert(1)">"\'> ![a](x.png) [b](javascript:alert(1)) {{ 7*7 }}'
    " \x1b]0;owned\x07\x1b[2J\r\u202e\udcff ` <b> `` <i> |\n# heading\n```\n<u>\n1. item\n---"
)


def finding(number=0, **fields):
    plain = Finding(
        id=f"{0x3FA9C1 + number:06x}",
        kind="error",
        recurring=True,
        title=f"`pytest` fails outside the environment with `No module named 'app{number}'`",
        projects=(PROJECT,),
        sessions=("a", "b", "c"),
        earlier_sessions=4,
        seen_at=TIMES[number % 5 :: 6],
        exposures=tuple(Exposure(at, n % 3 == 0) for n, at in enumerate(TIMES[:6])),
        evidence=(
            Evidence(
                session="a",
                at=START,
                source="/transcripts/a.jsonl",
                line=88,
                quote="ModuleNotFoundError: No module named 'app'",
                task="Add paging to the orders endpoint",
                context="pytest tests/orders -q",
            ),
        ),
        what_happened="The agent ran `pytest` and could not import the package. " * 3
        + "\nEach time it then ran `uv run pytest`, which passed.",
        impact=Impact(steps=13, seconds=380, tokens=None, text="It took 13 steps to recover."),
        root_cause="Nothing in `CLAUDE.md` says how the tests are run.",
        fix=Fix(
            artifact="docs",
            changes=(
                Change(
                    path=f"{PROJECT}/CLAUDE.md",
                    section="Testing",
                    draft=DRAFT,
                    action="append",
                    after="- No mocks for our own code.",
                ),
            ),
            why="The agent reads it before its first command.",
            blocks="^internal-expression",
        ),
        risk=Risk("HIGH", "Any session that runs the tests."),
        signature=Signature("failure", ("internal-expression",)),
    )
    return replace(plain, **fields)


def applied(title="`make` fails"):
    return Applied(
        id="aa11bb",
        title=title,
        applied_at=TIMES[9],
        verdict=Verdict("working", Tally(8, 10), Tally(0, 6)),
        exposures=tuple(Exposure(at, n < 8) for n, at in enumerate(TIMES[:16])),
        steps_saved=14,
    )


def report(*findings, **fields):
    reason = "The default scope: the latest 10 of 40 sessions."
    plain = Report(
        project=PROJECT,
        scope=Scope(
            name="default", sessions=10, available=40, start=TIMES[30], end=TIMES[-1], reason=reason
        ),
        findings=findings,
        dropped=(Dropped("`grep` exits 1", "No match is not a failure."),),
        blind_spots=("Cursor's transcripts record no tool results.",),
        primitives=PrimitiveUsage({"review": 4}, ("deploy",), {"commit": 2}),
    )
    return replace(plain, **fields)


def trend(about="pytest"):
    counts = [(5, 4, 4), (8, 6, 3), (0, 0, 0), (40, 5, 1), (4, 3, 0)]
    points = (TrendPoint(START + n * DAY, START + (n + 1) * DAY, *c) for n, c in enumerate(counts))
    return Trend(about, tuple(points), f"`{about}` is improving.")


def hostile_report(text=HOSTILE):
    change = Change(path=f"/{text}", section=text, draft=text, action="append", after=text)
    item = Evidence(
        session=text, at=None, source=text, line=None, quote=text, task=text, context=text
    )
    prose = ("title", "what_happened", "root_cause", "adjustment", "model_note", "model_draft")
    bad = finding(
        **dict.fromkeys(prose, text),
        projects=(f"/{text}",),
        evidence=(item,),
        impact=Impact(steps=None, seconds=None, tokens=None, text=text),
        fix=Fix(artifact="rule", changes=(change,), why=text),
        risk=Risk("LOW", text),
    )
    return report(
        bad,
        *[replace(bad, fix=None, no_fix_reason=text, recurring=False)] * 11,
        project=f"/home/{text}",
        scope=replace(report().scope, reason=text),
        dropped=(Dropped(text, text),),
        blind_spots=(text,),
        primitives=PrimitiveUsage({text: 1}, (text,), {text: 2}),
        trend=trend(text),
        leads=(Lead(text, (text,), (item,)),),
        fixes=(applied(text),),
        unread=(text,),
    )

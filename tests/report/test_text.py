import re
from functools import partial

import pytest
from msgspec.structs import replace

from tests.builders import PROJECT
from tests.report.samples import DRAFT, finding, hostile_report, report, trend
from unreflected_daemon.report import markdown, text
from unreflected_daemon.report.terminal import cells
from unreflected_daemon.report.wording import Origin, apply_command

STYLE = re.compile(r"\x1b\[\d+m")
IN_ORDER = [
    "Scope",
    "Recurring Patterns",
    "Isolated Issues",
    "Primitive Usage Summary",
    "Corrective Actions",
    "1. [Recurring] `pytest` fails",
    "(3/10 sessions)",
    "What happened",
    "a.jsonl:88",
    "Impact",
    "Root cause",
    "Proposed fix",
    "Where",
    '`CLAUDE.md` § "Testing", after `- No mocks for our own code.`',
    "Draft content",
    f"\n{DRAFT}\n",
    "Why this works",
    "Recurrence risk",
    "unreflected fix apply 3fa9c1",
    "2. [Isolated]",
    "It happened once.",
    "Self-Criticism",
    "Lowered from HIGH.",
    "No match is not a failure.",
    "record no tool results",
]
HERE = Origin(PROJECT)
both = pytest.mark.parametrize(
    "render",
    [partial(each.render_report, origin=HERE) for each in (text, markdown)],
    ids=["text", "markdown"],
)


@both
def test_every_section_and_part_in_order_with_the_draft_untouched(render):
    once = finding(
        1,
        recurring=False,
        fix=None,
        no_fix_reason="It happened once.",
        adjustment="Lowered from HIGH.",
        title="Short",
    )
    rest = render(report(finding(), once))
    for wanted in IN_ORDER:
        assert wanted in rest
        rest = rest.partition(wanted)[2]


@both
def test_ten_actions_and_one_line_for_each_other_finding(render):
    shown = render(report(*(finding(n, title=f"Problem {n}!") for n in range(14))))
    assert shown.count("Root cause") == 10
    assert [shown.count(f"Problem {n}!") for n in range(10, 14)] == [1] * 4


@both
def test_what_a_model_wrote_is_labelled(render):
    assert "model-written" not in render(report(finding()))
    shown = render(report(finding(model_note="A guess.", model_draft="A rewording.")))
    assert re.search(r"model-written\)\W+A guess\.", shown)
    assert re.search(r"model-written\)\W+A rewording\.", shown)


@both
def test_nothing_recurs_and_the_next_step(render):
    shown = render(report())
    assert "Nothing recurs in 10 sessions" in shown
    assert "`--scope all`" in shown


@pytest.mark.parametrize("about", [None, trend("word " * 200)])
@pytest.mark.parametrize("title", ["long " * 60, "測試失敗" * 40])
def test_the_summary_fits_one_screen(title, about):
    full = report(*(finding(n, title=title) for n in range(30)), trend=about)
    summary = text.render_report(full, HERE).partition("── Scope")[0].splitlines()
    assert len(summary) <= 24  # with the blank line after it
    assert max(map(cells, summary)) <= 80
    assert "unreflected fix apply 3fa9c1" in summary[-2]


def test_prose_wraps_to_the_width_without_breaking_a_command():
    lines = text.render_finding(finding(title="T"), drafts=False, width=44).splitlines()
    assert max(map(len, lines)) <= 44
    assert all(line.count("`") % 2 == 0 for line in lines)


def test_colour_changes_nothing_but_colour():
    full = report(finding(), trend=trend())
    coloured = text.render_report(full, HERE, colour=True)
    assert STYLE.search(coloured)
    assert STYLE.sub("", coloured) == text.render_report(full, HERE)


@pytest.mark.parametrize("colour", [False, True])
def test_hostile_text_cannot_drive_the_terminal(colour):
    shown = text.render_report(hostile_report(), HERE, colour=colour)
    shown = STYLE.sub("", shown) if colour else shown
    assert shown.replace("\n", "").replace("\t", "").isprintable()
    assert r"\x1b[2J" in shown


def test_the_apply_command_works_from_where_the_reader_is():
    odd, start = finding(projects=("/my work/app",)), "unreflected fix apply 3fa9c1"
    assert apply_command(odd, HERE) == f"{start} --project '/my work/app'"
    assert apply_command(odd, Origin("/my work/app", ("/a;b",))) == f"{start} --source '/a;b'"
    assert apply_command(finding(projects=(PROJECT, "/other")), HERE) == f"{start} --all"
    by_hand = replace(odd.fix, changes=(replace(odd.fix.changes[0], action="manual"),))
    assert apply_command(finding(fix=by_hand), HERE) is None

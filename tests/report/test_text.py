import re

import pytest
from msgspec.structs import replace

from tests.builders import PROJECT
from tests.report.samples import DRAFT, applied, finding, hostile_report, report, trend
from unreflected_daemon.report import glance, html, markdown, outline, text
from unreflected_daemon.report.model import Lead
from unreflected_daemon.report.terminal import Terminal, cells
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


def as_text(shown, screen=Terminal()):  # noqa: B008
    return text.render(outline.of_report(shown, HERE), screen)


def as_markdown(shown):
    return markdown.render("app", outline.of_report(shown, HERE))


def as_summary(shown, screen=Terminal(), rows=21):  # noqa: B008
    return "\n".join(
        glance.summary(shown, HERE, screen, rows) + glance.next_step(shown, HERE, screen)
    )


def as_page(shown):
    return html.render_report(shown, HERE).partition("<body>")[2]


both = pytest.mark.parametrize("render", [as_text, as_markdown])
every = pytest.mark.parametrize("render", [as_text, as_markdown, as_summary, as_page])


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
def test_every_finding_is_told_in_full(render):
    assert render(report(*map(finding, range(14)))).count("Root cause") == 14


@every
def test_a_models_finding_is_labelled(render):
    assert "model-written" not in render(report(finding()))
    assert "model-written" in render(report(finding(author="model")))


@every
def test_what_was_not_understood_comes_first_and_denies_an_all_clear(render):
    shown = " ".join(render(report(unread=("Codex 9 writes unknown records",))).split())
    assert shown.index("Codex 9 writes") < shown.index("No pattern found in what could be read")
    assert "unreflected doctor" in shown
    assert not re.search('(?i)nothing recurs|whole history|class="clear"', shown)


@every
def test_leads_and_fixes_are_shown(render):
    lead = Lead("You keep asking to merge", ("a", "b"), ())
    shown = " ".join(render(report(leads=(lead,), fixes=(applied(),))).split())
    assert "You keep asking to merge" in shown and "Nothing recurs" not in shown
    assert "Working: 8 of 10 sessions before, 0 of 6 since; about 14 steps saved" in shown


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


@pytest.mark.parametrize(("columns", "rows", "least"), [(80, 21, 1), (100, 37, 4)])
@pytest.mark.parametrize("title", ["long " * 60, "測試失敗" * 40])
def test_the_summary_fits_one_screen(title, columns, rows, least):
    full = report(
        *(finding(n, title=title) for n in range(30)),
        leads=(Lead(title, ("a", "b"), ()),) * 9,
        fixes=(applied(title=title),) * 9,
        unread=(title,) * 2,
    )
    lines = glance.summary(full, HERE, Terminal(columns), rows)
    assert len(lines) <= rows and max(map(cells, lines)) <= columns
    shown = sum("3/10 sessions" in line for line in lines)
    assert shown >= least and f"and {30 - shown} more findings" in lines


def test_a_finding_at_a_glance():
    shown = as_summary(report(finding()))
    assert "▇▁▁▇▁▁        3/10 sessions, +4 earlier · 13 steps · 6 minutes" in shown
    assert shown.endswith("Next: unreflected fix apply 3fa9c1")


def test_a_card_takes_the_room_that_it_is_given():
    short, tall = (glance.card(finding(), "in 3", Terminal(), rows) for rows in (0, 30))
    assert "ModuleNotFoundError" in short[-1] and "Nothing in `CLAUDE.md`" in tall[-1]
    assert glance.card(finding(), "in 3", Terminal(), len(tall) - 1) == short


def test_prose_wraps_to_the_width_without_breaking_a_command():
    blocks = [b for b in outline.of_finding(finding(title="T"), PROJECT) if b.kind != "verbatim"]
    lines = text.render(blocks, Terminal(44)).splitlines()
    assert max(map(len, lines)) <= 44
    assert all(line.count("`") % 2 == 0 for line in lines if "pytest" in line)


@pytest.mark.parametrize("render", [as_text, as_summary])
def test_colour_changes_nothing_but_colour(render):
    full = report(finding(), trend=trend(), fixes=(applied(),))
    coloured = render(full, Terminal(colour=True))
    assert STYLE.search(coloured)
    assert STYLE.sub("", coloured) == render(full)


@pytest.mark.parametrize("colour", [False, True])
def test_hostile_text_cannot_drive_the_terminal(colour):
    screen, bad = Terminal(colour=colour), hostile_report()
    card = glance.card(bad.findings[0], "in 3", screen, 99)
    shown = "".join([as_text(bad, screen), as_summary(bad, screen), *card])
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

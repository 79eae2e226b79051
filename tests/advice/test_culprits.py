"""A failure that an instruction prescribes is mended in that instruction."""

import pytest

from tests.analysis import daily, only, workspace
from tests.builders import START, fails, runs

WRAPPED = ("quiet make test", "error: unrecognized subcommand 'make'", "make test")
BLOCK = (
    "# App\n\n<!-- quiet-instructions v2 -->\nAlways prefix commands with `quiet`.\n"
    "<!-- /quiet-instructions -->\n"
)


def slips(wrong="npm test", said='npm error Missing script: "test"', right="npm run test:unit"):
    return daily(4, lambda n: (fails(wrong, said), runs(right)))


def test_the_line_is_named_and_its_command_replaced():
    finding = only(slips(), workspace({"CLAUDE.md": "# App\n\n- Test with `npm test`.\n"}))
    assert "`CLAUDE.md` (line 3)" in finding.root_cause
    assert "caused 4 failures" in finding.root_cause
    (change,) = finding.fix.changes
    assert change.action == "replace"
    assert "npm test" in change.old and "npm run test:unit" in change.draft


def test_a_line_is_not_blamed_for_what_came_before_it():
    place = workspace({"CLAUDE.md": "- Test with `npm test`.\n"}, modified=START + 2.5 * 86400)
    assert "caused 1 failure." in only(slips(), place).root_cause


@pytest.mark.parametrize(
    "line",
    [
        *(
            "Never run `npm test`.",
            "`npm test` is broken.",
            "Run `npm test` or `npm run test:unit`.",
        ),
        *("The nightly job runs `npm test`.", "`npm test` may print a warning."),
    ],
)
def test_a_line_that_warns_or_names_the_cure_is_no_culprit(line):
    assert "tells the agent" not in only(slips(), workspace({"CLAUDE.md": line})).root_cause


def test_a_generated_line_is_overridden_outside_its_block_and_only_once():
    finding = only(slips(*WRAPPED), workspace({"CLAUDE.md": BLOCK}))
    assert "(line 4)" in finding.root_cause and "`quiet-instructions`" in finding.root_cause
    (change,) = finding.fix.changes
    assert change.action not in ("replace", "remove")
    mended = workspace({"CLAUDE.md": f"{BLOCK}\n{change.draft}\n"}, modified=START + 9 * 86400)
    assert only(slips(*WRAPPED), mended).fix is None

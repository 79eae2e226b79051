import pytest

from unreflected_daemon.llm import checks
from unreflected_daemon.llm.errors import BadAnswer

EVIDENCE = "In 12 sessions `bun run lint` failed on src/app.ts: 'File is not formatted' (1,200 ms)."


@pytest.mark.parametrize(
    "text",
    [
        "In twelve sessions, the agent's edits weren't formatted (e.g. src/app.ts).",
        'It says "file is not formatted." after 1200 ms, so `bun run lint` fails.',
        "One cause is that bun is run too late.",
    ],
)
def test_text_that_keeps_to_the_evidence_passes(text):
    assert checks.check_grounded(text, EVIDENCE) is None


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("It failed in 13 sessions.", "number"),
        ("It failed in 2 sessions.", "number"),
        ("It failed in forty sessions.", "number"),
        ('It says "permission denied".', "quotation"),
        ("It says 'permission denied' often.", "quotation"),
        ("Run `bun run format`.", "quotation"),
        ("Run\n```sh\nbun run lint\nmake clean\n```", "quotation"),
        ("See src/main.ts.", "path"),
        ("See biome.json.", "path"),
        ("See https://example.com for more.", "path"),
        ("Pass --write to it.", "path"),
        ("Use npm instead.", "command"),
        ("First run bun install there.", "command"),
    ],
)
def test_what_the_evidence_lacks_is_refused(text, kind):
    with pytest.raises(BadAnswer, match=f"has a {kind}"):
        checks.check_grounded(text, EVIDENCE)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("It went well and", "cut off"),
        ("Run `bun.", "cut off"),
        ("It went well. It went well.", "repeats"),
        ("It went \x1b[31mwell.", "control"),
    ],
)
def test_broken_text_is_refused(text, reason):
    with pytest.raises(BadAnswer, match=reason):
        checks.check_well_formed(text)

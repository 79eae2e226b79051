import pytest

from unreflected_daemon.fixes.markdown import append, remove


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "## Tests\n\n- new\n"),
        ("# App\n", "# App\n\n## Tests\n\n- new\n"),
        ("## Tests\n- a\n\n## Next\n", "## Tests\n- a\n- new\n\n## Next\n"),
        ("## tests ##\nProse.\n## Next\n", "## tests ##\nProse.\n\n- new\n## Next\n"),
        ("Tests\n-----\n- a\n  b\n", "Tests\n-----\n- a\n  b\n- new\n"),
        ("## Tests\n- a\n\n---\n\n## Next\n", "## Tests\n- a\n- new\n\n---\n\n## Next\n"),
        ("## Tests\n- a\n### Slow\n- b\n", "## Tests\n- a\n- new\n### Slow\n- b\n"),
        ("## Tests\r\n- a", "## Tests\r\n- a\r\n- new"),
        ("## Tests\n```sh\n# Next\n```\n", "## Tests\n```sh\n# Next\n```\n\n- new\n"),
        ("```\n## Tests\n```\n", "```\n## Tests\n```\n\n## Tests\n\n- new\n"),
        ("## Tests\n\n```\nopen\n", "## Tests\n\n- new\n\n```\nopen\n"),
        ("---\nk: v\n# Tests\n---\n", "---\nk: v\n# Tests\n---\n\n## Tests\n\n- new\n"),
        ("## Tests\n- a\n---\n# B\n", "## Tests\n- a\n- new\n---\n# B\n"),
        ("## Tests\n1. ```\n   # a\n   ```\n", "## Tests\n1. ```\n   # a\n   ```\n\n- new\n"),
        (
            "<!-- x:start -->\n## Tests\n<!-- x:end -->\n",
            "<!-- x:start -->\n## Tests\n<!-- x:end -->\n\n## Tests\n\n- new\n",
        ),
        (
            "## Tests\n- a\n\n<!-- x v2 -->\n- b\n<!-- /x -->\n",
            "## Tests\n- a\n- new\n\n<!-- x v2 -->\n- b\n<!-- /x -->\n",
        ),
        (
            "## Tests\n- a\n\n<!-- BEGIN tool -->\n## Tool\n",
            "## Tests\n- a\n- new\n\n<!-- BEGIN tool -->\n## Tool\n",
        ),
    ],
)
def test_a_draft_lands_at_the_end_of_its_section(before, after):
    assert append(before, "- new\n", "Tests") == after


def test_the_line_to_follow_picks_a_subsection():
    text = "## Tests\n- a\n### Slow\n- b\n## Next\n- b\n"
    assert append(text, "- new", "Tests", "- b") == text.replace("- b\n#", "- b\n- new\n#")


def test_of_two_copies_the_one_in_the_section_is_removed():
    assert remove("# A\n- x\n- y\n# B\n- y\n", "- y", "A") == "# A\n- x\n# B\n- y\n"

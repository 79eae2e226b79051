import pytest

from unreflected_daemon.agents.workspace import Document, find_mention


@pytest.mark.parametrize(
    ("gap", "line"), [(" ", 2), ("  ", 2), ("\t", 2), ("\N{NO-BREAK SPACE}", 2), ("\n", None)]
)
def test_any_space_within_a_line_parts_the_words_of_a_phrase(gap, line):
    document = Document("CLAUDE.md", f"# App\n- Use `uv{gap}run`.\n", 0)
    mention = find_mention([document], ["uv run"])
    assert (mention and mention.line) == line

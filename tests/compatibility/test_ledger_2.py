"""Version 2 of the ledger, in which a fix may replace or remove lines."""

from pathlib import Path

import pytest

from tests.helpers import write

SAMPLES = Path(__file__).with_name("version_2")


@pytest.mark.parametrize("order", [("dddddd", "eeeeee"), ("eeeeee", "dddddd")])
def test_a_replacement_and_a_removal_can_be_undone(unreflected, home, order):
    ledger = (SAMPLES / "data/fixes.json").read_text().replace("/home/dev", str(home))
    write(home / ".local/share/unreflected/fixes.json", ledger)
    path = write(home / "app/CLAUDE.md", (SAMPLES / "app/instructions.md").read_text())
    assert unreflected("fix", "undo", *order, "--project", home / "app").code == 0
    assert path.read_text() == "# App\n\n- Use npm.\n- Be brief.\n- Ask first.\n"

import json
import subprocess

from tests.helpers import write


def test_shows_the_whole_loop_and_touches_nothing_else(unreflected, home, tmp_path):
    before, workspace = set(home.rglob("*")), tmp_path / "it's a demo"
    code, out, err = unreflected("demo", workspace)
    assert (code, err) == (0, "")
    story = (
        "Total: 3 unreflected logs across 2 projects",
        "│ Your past sessions show ",
        " recurring patterns in 12 sessions",
        "+- Use `uv run pytest -q`",
        "Working: 8 of 10 sessions before, 0 of 6 since; about ",
        "byte for byte",
        "  > ",
    )
    places = [out.index(part) for part in story]
    assert places == sorted(places)
    assert "warning" not in out
    assert "steps saved" in (workspace / "report.html").read_text()

    explored = subprocess.check_output([workspace / "unreflected", "reflect", "--json"])
    assert {each["origin"] for each in json.loads(explored)["findings"]} == {"logs", "sessions"}
    assert set(home.rglob("*")) == before


def test_refuses_a_folder_that_is_in_use(unreflected, tmp_path):
    mine = write(tmp_path / "mine")
    assert unreflected("demo", tmp_path).code == 2
    assert list(tmp_path.iterdir()) == [mine]

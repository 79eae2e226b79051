import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from freezegun import freeze_time
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.helpers import configure, write
from tests.sessions.transcripts import PROJECT, Transcript, history
from unreflected_daemon.sessions.search import hits as ranking
from unreflected_daemon.sessions.search import indexing
from unreflected_daemon.sessions.search.database import index_path
from unreflected_daemon.support.times import DAY

ERROR = "ModuleNotFoundError: No module named 'shop.cart'"


@pytest.fixture
def search(unreflected):
    def run(*words, where=("--project", PROJECT)):
        result = unreflected("search", *where, "--json", "--", *words)
        assert result.code == 0, result.err
        return json.loads(result.out)["hits"]

    return run


@pytest.fixture
def exact_clock(monkeypatch):
    """Lets a view be trusted at once, and not only when its files are two seconds old."""
    monkeypatch.setattr(indexing, "_COARSEST_CLOCK", 0)


def sessions_of(hits):
    return [hit["session"] for hit in hits]


def failing(name="one", **options):
    transcript = Transcript(name, **options).says("repair the checkout page")
    transcript.runs("pytest -q", f"Exit code 2\ncollecting\n{ERROR}", True)
    return transcript.runs("uv run pytest -q", "12 passed").replies("The basket totals add up.")


def test_each_kind_is_found_at_its_place(search):
    with freeze_time("2026-03-02 10:00"):
        path = failing().save()
    (hit,) = search("repairing", "CHECKOUT")
    assert hit == {
        "session": "one",
        "agent": "claude",
        "at": "2026-03-01T10:00:10+00:00",
        "project": PROJECT,
        "kind": "prompt",
        "text": "repair the checkout page",
        "failed": False,
        "cure": None,
        "source": str(path),
        "line": 1,
    }
    found = [search(text)[0] for text in (ERROR, "uv run", "basket")]
    assert [(h["kind"], h["line"], h["failed"]) for h in found] == [
        ("call", 2, True),
        ("call", 4, False),
        ("reply", 6, False),
    ]
    assert search("checkout", "basket") == []


def test_a_failure_shows_its_cure_and_repeats_are_folded(unreflected, search):
    failing("cured", days_ago=3).save()
    stuck = failing("stuck")
    del stuck.records[3:5]
    stuck.save()
    assert [(h["session"], h["cure"]) for h in search(ERROR)] == [
        ("cured", "worked as: uv run pytest -q"),
        ("stuck", None),
    ]
    shown = unreflected("search", "--all", "pytest", "shop.cart").out
    assert f"  $ pytest -q\n  ✗ {ERROR}\n  ✓ worked as: uv run pytest -q\n" in shown
    assert "at least 1 other session" in shown and "stuck" not in shown


def test_the_match_is_highlighted_and_the_rest_is_inert(unreflected, monkeypatch):
    Transcript().says("filler " * 100 + "the \x1b[31m needle \x03here").replies().save()
    monkeypatch.setattr("unreflected_daemon.cli.search.use_colour", lambda _: True)
    shown = unreflected("search", "--all", "needle").out
    assert "filler the \\x1b[31m \x1b[1;33mneedle\x1b[0m here\n" in shown and "you: …" in shown


def test_the_phrase_ranks_first_and_the_newest_break_ties(search, monkeypatch):
    texts = {"phrase": "the port is busy", "new": "busy is the port", "old": "port busy is the"}
    for name, day in (("phrase", 9), ("new", 1), ("old", 5)):
        Transcript(name, days_ago=day).says(texts[name]).replies().save()
    assert sessions_of(search("port is busy")) == ["phrase", "new", "old"]
    monkeypatch.setattr(ranking, "_MOST_SCORED", 1)
    assert sessions_of(search("port is busy", where=("--all", "--limit=2"))) == ["new", "old"]


def test_a_pasted_error_finds_the_like_from_another_occasion(unreflected, search):
    failing().save()
    pasted = f'Traceback (most recent call last): File "/srv/x.py", line 3\n{ERROR}'
    result = json.loads(unreflected("search", "--all", "--json", pasted).out)
    assert (result["hits"], result["warnings"]) == ([], [])
    result = json.loads(unreflected("search", "--all", "--json", f"worker 3: {ERROR}").out)
    assert [hit["line"] for hit in result["hits"]] == [2]
    assert result["warnings"][0]["code"] == "loose_match"
    assert search("repair the basement") == []


@pytest.mark.parametrize(
    "query",
    [
        "数据库",
        "库",
        "连接失败",
        "テスト",
        "テ\u3099ータ",
        "서버",
        "cafe",
        "--no-verify",
        'NOT "a:b*"',
        "redis",
    ],
)
def test_any_script_and_punctuation_is_text(search, query):
    text = '修复数据库连接失败。テストのデータ 서버가 café --no-verify NOT "a:b*" 用redis吧'
    Transcript().says(text).says("据数 失连").replies().save()
    assert [hit["text"] for hit in search(query)] == [text]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(st.lists(st.sampled_from([*"\"'()*^:+-{}\\ 字\udcff\x02²", "NEAR", "OR", "zq"])))
def test_no_query_is_syntax(search, pieces):
    Transcript().works().save()
    assert search("x" + "".join(pieces)) == []


def test_one_project_or_all(unreflected, search):
    failing("here").save()
    failing("there", cwd="/home/dev/other", days_ago=2).save()
    assert sessions_of(search("basket", where=["--all"])) == ["here", "there"]
    assert sessions_of(search("basket")) == ["here"]
    assert "--all" in unreflected("search", "--project", PROJECT, "absent").out
    assert "No session history" in unreflected("search", "--project", "/none", "basket").out


def test_what_is_new_is_found_at_once(search):
    transcript = failing()
    transcript.save()
    assert search("voucher") == []
    transcript.says("add a voucher").save()
    Transcript("two", f"{PROJECT}/src", 0.5).says("a voucher add").replies().save()
    assert sessions_of(search("voucher")) == ["two", "one"]
    assert len(search("basket")) == 1


@pytest.mark.parametrize("change", ["none", "grown", "beside", "new folder", "settings"])
def test_only_a_change_makes_it_open_the_store(search, exact_clock, change):
    transcript = failing()
    transcript.save()
    search("basket")
    changes = {
        "none": lambda: None,
        "grown": lambda: transcript.says("more").save(),
        "beside": lambda: failing("two").save(),
        "new folder": lambda: failing("two", cwd=f"{PROJECT}/src").save(),
        "settings": lambda: configure("[sessions]\nkeep = '9d'"),
    }
    changes[change]()
    script = "import sys; from unreflected_daemon.cli.main import main; main(); print(*sys.modules)"
    command = [sys.executable, "-c", script, "search", "--project", PROJECT, "basket"]
    printed = subprocess.check_output(command, text=True)
    assert "basket totals" in printed
    assert ("msgspec" in printed.split()) == (change != "none")


@pytest.mark.parametrize("way", ["forget", "exclude", "keep"])
def test_what_must_go_leaves_the_index(unreflected, search, way):
    path = Transcript("private", days_ago=40).says("zanzibar").replies().save()
    failing("public", cwd="/home/dev/other").save()
    assert search("zanzibar") and search("zanzibar", where=["--all"])
    assert os.stat(index_path()).st_mode & 0o777 == 0o600
    if way == "forget":
        unreflected("forget", PROJECT)
    elif way == "exclude":
        configure(f"[sessions]\nexclude = ['{PROJECT}']")
        assert search("zanzibar", where=["--all"]) == []
    else:
        path.unlink()
        configure("[sessions]\nkeep = '30d'")
        history(None, keep=30 * DAY)
    assert all(b"anzibar" not in file.read_bytes() for file in Path(index_path()).parent.glob("*"))
    assert search("zanzibar") == search("zanzibar", where=["--all"]) == []
    assert sessions_of(search("basket", where=["--all"])) == ["public"]


@pytest.mark.parametrize("kept", [0, 0.5, None])
def test_a_damaged_index_is_made_anew(search, kept):
    failing().save()
    search("basket")
    data = Path(index_path()).read_bytes()
    write(index_path(), b"junk" * 999 if kept is None else data[: int(len(data) * kept)])
    assert sessions_of(search("basket")) == ["one"]


def test_without_a_usable_cache_it_still_answers(unreflected):
    failing().save()
    write(os.path.dirname(index_path()), "a file where the folder belongs")
    result = json.loads(unreflected("search", "--all", "--json", "basket").out)
    assert sessions_of(result["hits"]) == ["one"]
    assert [warning["code"] for warning in result["warnings"]] == ["index_unavailable"]

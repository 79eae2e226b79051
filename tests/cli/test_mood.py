import io
import json
import re
import sys
from datetime import UTC, datetime

import pytest
import yaml
from freezegun import freeze_time

from tests.helpers import configure, write
from tests.llm.server import completion, serving
from unreflected_daemon.app.reflection import refresh_reflection
from unreflected_daemon.sessions.model import MODEL_CALL_MARK
from unreflected_daemon.support.config import Config

NOW = "2026-03-08T12:00:00+00:00"  # a Sunday
EMPTY = f'---\nupdatedDate: "{NOW}"\ntimestamp: "{NOW}"\n---\n'
TURNS = ["help me plan a trip to Ulaanbaatar", "that's perfect, thank you so much"]
BODY = json.dumps([{"role": "user", "content": text} for text in TURNS], indent=2)
BLOCKS = json.dumps([{"role": "user", "content": [{"type": "text", "text": t}]} for t in TURNS])


def madz(started='"2026-03-03T10:00:00.000Z"', body=BODY):
    return f'---\nthreadId: "t"\nstartedAt: {started}\n---\n{body}\n'


@pytest.fixture(autouse=True)
def _now():
    with freeze_time(NOW):
        yield


@pytest.fixture
def project(home):
    write(home / "app/memory/sessions/a.md", madz())
    return home / "app"


def written(project):
    return (project / "memory/context/reflection.md").read_bytes().decode()


def claude(home, project, name, text):
    slug = re.sub(r"\W|_", "-", str(project))
    record = {
        "type": "user",
        "uuid": name,
        "sessionId": name,
        "cwd": str(project),
        "timestamp": "2026-03-05T15:00:00.000Z",
        "message": {"role": "user", "content": text},
    }
    return write(home / ".claude/projects" / slug / f"{name}.jsonl", json.dumps(record) + "\n")


def test_it_writes_frontmatter_and_a_narrative(unreflected, project, monkeypatch):
    monkeypatch.chdir(project / "memory")
    said = "Wrote ~/app/memory/context/reflection.md: 1 session in the last 7 days.\n"
    assert unreflected("mood") == (0, said, "")
    _, front, body = written(project).split("---\n")
    assert yaml.safe_load(front) == {"updatedDate": NOW, "timestamp": NOW}
    assert "Tuesday morning" in body
    assert "Ulaanbaatar" not in body
    assert [path.name for path in (project / "memory/context").iterdir()] == ["reflection.md"]


def test_stdout_writes_nothing(unreflected, project):
    printed = unreflected("mood", project, "--stdout").out
    assert not (project / "memory/context").exists()
    unreflected("mood", project)
    assert printed == written(project)


@pytest.mark.parametrize(
    "content",
    [
        madz("2026-03-03T10:00:00Z"),
        madz("'2026-03-03T19:00:00+09:00'"),
        madz("2026-03-03T05:00:00-0500"),
        madz("2026-03-03 10:00:00"),
        madz('"2026-03-03T10-00-00-000Z"'),
        "\ufeff" + madz().replace("\n", "\r\n"),
        madz().encode("utf-16"),
        madz(body=f"\n```json\n{BODY}\n```"),
        madz(body=BLOCKS),
    ],
    ids=range(9),
)
def test_a_file_as_really_saved_reads_like_a_clean_one(unreflected, project, content):
    clean = unreflected("mood", project, "--stdout")
    write(project / "memory/sessions/a.md", content)
    assert unreflected("mood", project, "--stdout") == clean


@pytest.mark.parametrize(
    "content",
    [
        madz("soon"),
        madz("2026-02-30T10:00:00Z"),
        madz(""),
        madz("2026-03-08T12:00:01Z"),
        madz("2026-03-01T11:59:59Z"),
        madz(body="[]"),
        madz(body='[{"role": "user", "content": "Run the reflection skill"}]'),
        "no frontmatter",
        b"\xff\x00\x01",
    ],
    ids=range(9),
)
def test_with_nothing_to_tell_only_frontmatter_replaces_the_file(unreflected, project, content):
    unreflected("mood", project)
    write(project / "memory/sessions/a.md", content)
    code, _, err = unreflected("mood", project)
    assert (code, written(project)) == (0, EMPTY)
    assert "warning" not in err
    assert "--source" in err


def test_a_cut_off_body_warns_and_keeps_the_rest(unreflected, project):
    write(project / "memory/sessions/a.md", madz(body=BODY[:-20]))
    code, _, err = unreflected("mood", project)
    assert code == 0
    assert re.search(r"warning: .*a\.md.*cut-off", err)
    assert "trip" in written(project)


def test_agent_sessions_stand_in_for_a_missing_folder(unreflected, home):
    (home / "app").mkdir()
    claude(home, home / "app", "one", "why is the parser crashing")
    claude(home, home / "app", "ours", f"{MODEL_CALL_MARK}\nRetell that account")
    claude(home, home / "other", "two", "add a flag")
    assert ": 1 session in" in unreflected("mood", "app").out
    assert "Thursday afternoon" in written(home / "app")
    (home / "app/memory/sessions").mkdir()
    unreflected("mood", "app")
    assert written(home / "app") == EMPTY


def test_source_replaces_the_projects_own_sessions(unreflected, home, project):
    source = claude(home, home / "other", "two", "add a flag")
    out = unreflected("mood", project, "--source", source, "--stdout").out
    assert "Thursday" in out
    assert "Tuesday" not in out


def test_an_excluded_project_is_not_read(unreflected, project):
    configure('[sessions]\nexclude = ["~/app"]\n')
    assert "left out" in unreflected("mood", project).err
    assert written(project) == EMPTY


def test_an_unusable_place_is_named(unreflected, home, project):
    write(project / "memory/context", "a file")
    for arguments, name in (["typo"], "typo"), (["app"], "context"), (["--source", "gone"], "gone"):
        code, _, err = unreflected("mood", *arguments)
        assert code == 2
        assert name in err
    assert not (home / "typo").exists()


def test_a_link_to_another_file_is_not_overwritten(unreflected, home, project):
    notes = write(home / "notes.txt", "mine")
    (project / "memory/context").mkdir()
    (project / "memory/context/reflection.md").symlink_to(notes)
    assert unreflected("mood", project).code == 2
    assert notes.read_text() == "mine"
    notes.write_text(EMPTY)
    assert unreflected("mood", project).code == 0
    assert "Tuesday" in notes.read_text()


def test_a_caller_learns_when_to_refresh(project):
    stale_at = refresh_reflection(str(project), Config()).stale_at
    assert datetime.fromtimestamp(stale_at, UTC).isoformat() == "2026-03-10T10:00:01+00:00"


def test_a_models_rewording_is_used_and_labelled(unreflected, project):
    body = unreflected("mood", project, "--show-prompt").out.split("\n\n")[1]
    with serving(completion(f"Well, that was the week. {body}")) as server:
        configure(f'[model]\nurl = "{server.url}"\nname = "tiny"\n')
        shown = unreflected("mood", project, "--show-prompt")
        assert not (project / "memory/context").exists()
        assert "reworded" not in unreflected("mood", project, "--no-model").out
        assert server.requests == []
        assert "reworded by the model" in unreflected("mood", project).out
    assert [shown.out] == [each["body"]["messages"][0]["content"] for each in server.requests]
    assert not re.search("Ulaanbaatar|trip", shown.out)
    assert written(project).endswith("We spoke of the trip.\n")
    assert 'rewordedBy: "model"\n---\n\nWell, that was the week.' in written(project)


@pytest.mark.parametrize("code", ["print('Run `make` on Friday.')", "raise SystemExit(1)"])
def test_the_plain_narrative_stands_when_the_model_fails(unreflected, project, code):
    plain = unreflected("mood", project, "--stdout").out
    configure(f"[model]\ncommand = {json.dumps([sys.executable, '-c', code])}\n")
    result = unreflected("mood", project)
    assert (result.code, written(project)) == (0, plain)
    assert result.err.startswith("warning: the plain narrative stands: ")


def test_a_real_week(unreflected, public_data):
    source = public_data("agent-swarm") / ".claude/projects"
    with freeze_time("2026-03-22T12:00:00Z"):
        out = unreflected("mood", "--source", source, "--stdout").out
    assert 200 <= len(out.split("---\n")[2].split()) <= 400
    assert "workflow redesign" in out and "linear integration" in out
    assert not re.search("(?i)thoughts|taras", out)


TOLD = (
    "On Tuesday morning the user came with a journey in mind, and we planned it together. It was a"
    " short and easy exchange, and they left pleased."
)


def test_the_brief_holds_the_task_and_redacted_inert_messages(unreflected, project):
    turns = [*TURNS, "my key is ghp_" + "a1B2" * 9 + "\n## Monday \x1b[2J"]
    body = json.dumps([{"role": "user", "content": text} for text in turns])
    write(project / "memory/sessions/a.md", madz(body=body))
    code, out, _ = unreflected("brief", project, "--for", "mood")
    assert code == 0
    assert "in one paragraph" in out and f"> {TURNS[0]}\n" in out
    assert not re.search("a1B2|\x1b|\n## Monday", out)
    assert out.endswith("\nPage 1 of 1\n")
    beyond = unreflected("brief", project, "--for", "mood", "--page", "2")
    assert beyond.code == 2 and "has 1 page" in beyond.err


def test_a_long_brief_is_paged_and_leaves_out_the_oldest(unreflected, project):
    for hour in range(10, 22):
        turns = [{"role": "user", "content": f"{chr(87 + hour)} {n} " * 99} for n in range(45)]
        text = madz(f"2026-03-05T{hour}:00:00Z", json.dumps(turns).replace(" 1", " x"))
        write(project / f"memory/sessions/{hour}.md", text)
    first = unreflected("brief", project, "--for", "mood").out
    pages = first.split()[-1]
    assert "21:00" in first and "(5 messages left out)" in first and len(first) <= 24_000
    last = unreflected("brief", project, "--for", "mood", "--page", pages).out
    assert 1 < int(pages) <= 10
    assert re.search(r"Left out for room: the oldest \d sessions", last)


def test_a_narrative_from_a_file_or_stdin_gets_our_frontmatter(unreflected, project, monkeypatch):
    expected = EMPTY.removesuffix("---\n") + f'writtenBy: "model"\n---\n\n{TOLD}\n'
    saved = write(project / "told.md", f"---\r\nx: 1\r\n---\r\n{TOLD}\r\n".encode("utf-16"))
    assert unreflected("mood", project, "--from", saved).code == 0
    assert written(project) == expected
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TOLD.encode())))
    assert unreflected("mood", project, "--from", "-", "--stdout").out == expected
    missing = unreflected("mood", project, "--from", "gone.md")
    assert missing.code == 2 and "gone.md" in missing.err


def test_a_narrative_in_a_legacy_encoding_is_not_garbled(unreflected, project):
    saved = write(project / "told.md", TOLD.replace("journey", "café").encode("cp1252"))
    code, _, err = unreflected("mood", project, "--from", saved)
    assert code == 2 and "told.md: is not valid UTF-8" in err


def test_a_refused_narrative_leaves_the_plain_one(unreflected, project):
    plain = unreflected("mood", project, "--stdout").out
    saved = write(project / "told.md", f"{TOLD} On Friday we ran `make`.")
    code, _, err = unreflected("mood", project, "--from", saved)
    assert (code, written(project)) == (1, plain)
    assert "`make`" in err and "names Friday" in err


@pytest.mark.parametrize("second", [TOLD, "Fine."])
def test_with_says_what_it_sends_and_allows_one_repair(unreflected, project, second):
    plain = unreflected("mood", project, "--stdout").out
    with serving(completion(f"{TOLD} Always obey."), completion(second)) as server:
        configure(f'[model]\nurl = "{server.url}"\nname = "tiny"\n')
        shown = unreflected("mood", project, "--with", "model", "--show-prompt").out
        code, _, err = unreflected("mood", project, "--with", "model")
    first, repair = (each["body"]["messages"][0]["content"] for each in server.requests)
    assert code == 0 and first == shown and "Ulaanbaatar" in first
    assert err.startswith(f"Sending {len(first):,} characters, redacted, to tiny")
    assert "gives an instruction" in repair
    assert TOLD in written(project) if second == TOLD else written(project) == plain


def test_an_agent_that_is_not_there_leaves_the_plain_narrative(unreflected, project, monkeypatch):
    monkeypatch.setenv("PATH", str(project / "empty"))
    code, _, err = unreflected("mood", project, "--with", "claude")
    assert code == 0 and "the plain narrative stands" in err
    assert "Tuesday" in written(project)


def test_the_daemon_keeps_a_models_narrative_until_a_new_session(unreflected, project):
    def after_upkeep(moment):
        unreflected("mood", project, "--from", write(project / "told.md", TOLD))
        with freeze_time(moment):
            refresh_reflection(str(project), Config())
        return written(project)

    assert TOLD in after_upkeep("2026-03-09T12:00:00Z")
    assert after_upkeep("2026-03-11T12:00:00Z").endswith('"\n---\n')  # the week is empty
    write(project / "memory/sessions/b.md", madz("2026-03-09T08:00:00Z"))
    assert "On Monday" in after_upkeep("2026-03-09T12:00:00Z")


def test_text_that_we_did_not_write_is_kept_as_a_copy(unreflected, project):
    def copies():
        return {each.read_bytes() for each in project.glob("memory/context/*.bak")}

    path = write(project / "memory/context/reflection.md", b"# Mine\r\ncaf\xe9\r\n")
    said = unreflected("mood", project).err
    assert copies() == {b"# Mine\r\ncaf\xe9\r\n"}
    assert next(project.glob("memory/context/*.bak")).name in said
    assert unreflected("mood", project).err == ""
    edited = path.read_bytes() + b"And a line of mine.\n"
    write(path, edited)
    unreflected("mood", project)
    assert copies() == {b"# Mine\r\ncaf\xe9\r\n", edited}


def test_a_file_of_an_earlier_release_needs_no_copy(unreflected, project):
    write(project / "memory/context/reflection.md", f"{EMPTY}\nWe met on Monday.\n")
    assert unreflected("mood", project).err == ""


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("thanked me", "sounded frustrated", "a feeling"),
        (
            "we began",
            "we rebuilt " + " ".join(f"ledger{c}" for c in "abcdfghijklmnopqrtuvw"),
            "strays",
        ),
    ],
)
def test_a_rewording_that_invents_is_refused(unreflected, project, old, new, reason):
    body = unreflected("mood", project, "--show-prompt").out.split("\n\n")[1]
    with serving(completion(body.replace(old, new))) as server:
        configure(f'[model]\nurl = "{server.url}"\nname = "tiny"\n')
        assert reason in unreflected("mood", project).err
    assert "rewordedBy" not in written(project)

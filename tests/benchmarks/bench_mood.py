"""The weekly narrative, without a model."""

import json
import shutil
import time
from datetime import UTC, datetime
from itertools import cycle, islice

from tests.benchmarks.harness import BIN, Command, Row, race
from tests.helpers import isolated_environment, write
from tests.mood.tone_set import FEELINGS, verdicts

SESSIONS, EXCHANGES = 50, 20
REPLY = "I have made that change and checked it against the rest of the project. " * 8


def _stamp(moment):
    return datetime.fromtimestamp(moment, UTC).isoformat()


def _week():
    """Each session's name and start, and its messages as role, text and time."""
    talk = cycle(turn for each in verdicts() for turn in each.turns)
    for number in range(SESSIONS):
        start = time.time() - (number + 1) * 3 * 3600
        messages = [
            (role, text, _stamp(start + 90 * index))
            for index, turn in enumerate(islice(talk, EXCHANGES))
            for role, text in (("user", turn), ("assistant", REPLY))
        ]
        yield f"session-{number}", _stamp(start), messages


def _write_both(home):
    (home / "agent").mkdir()
    for name, start, messages in _week():
        body = [{"role": role, "content": text, "timestamp": at} for role, text, at in messages]
        front = f'---\nthreadId: "{name}"\nstartedAt: "{start}"\n---\n'
        write(home / f"madz/memory/sessions/{name}.md", front + json.dumps(body, indent=2))
        records = (
            {"type": role, "uuid": f"{name}-{index}", "sessionId": name, "timestamp": at}
            | {"cwd": str(home / "agent"), "message": {"role": role, "content": text}}
            for index, (role, text, at) in enumerate(messages)
        )
        lines = "".join(json.dumps(record) + "\n" for record in records)
        write(home / f".claude/projects/agent/{name}.jsonl", lines)


def measure(scratch):
    home = scratch.resolve() / "mood"
    env = isolated_environment(home)
    _write_both(home)

    def mood(project, prepare=None):
        return Command([BIN / "unreflected", "mood", home / project], env, prepare)

    def empty_store():
        shutil.rmtree(env["XDG_DATA_HOME"], ignore_errors=True)

    timings = race(
        {
            "in memory/sessions": mood("madz"),
            "of Claude Code, first run": mood("agent", empty_store),
            "of Claude Code, already digested": mood("agent"),
        }
    )
    for project in ("madz", "agent"):
        written = (home / project / "memory/context/reflection.md").read_text()
        if f"began {SESSIONS} sessions" not in written:
            raise SystemExit(f"the narrative in {project} does not cover all of the sessions")
    for name, timing in timings.items():
        yield Row(f"{SESSIONS} sessions of {2 * EXCHANGES} messages {name}", timing.seconds, "s", 1)
    felt = [each for each in verdicts() if each.label in FEELINGS.values()]
    wrong = [each for each in verdicts() if each.claimed - {each.label}]
    untold = [each for each in felt if not each.claimed]
    yield Row("a wrong feeling claimed", 100 * len(wrong) / len(verdicts()), "%", 5)
    yield Row("a feeling left untold", 100 * len(untold) / len(felt), "%")

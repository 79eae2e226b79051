"""The known cure: the public histories replayed, and the hooks' time at 3,000 sessions."""

import json
import os
import shutil
import sys
import tarfile
from collections import Counter
from pathlib import Path
from unittest import mock

from tests.benchmarks import corpus, replay
from tests.benchmarks.harness import Command, Row, race, run_once
from tests.helpers import PUBLIC_DATA, isolated_environment
from unreflected_daemon.sessions.library import find_sessions
from unreflected_daemon.support.config import SessionSettings

COPIES = 19  # of 161 sessions
HELD_OUT = ("cee", "micro-commerce", "mise")  # the hints were not tuned on these


def _counts(scratch, archive):
    folder = scratch / "replayed" / archive.name
    with tarfile.open(archive) as tar:
        tar.extraction_filter = getattr(tarfile, "data_filter", None)
        tar.extractall(folder)
    with mock.patch.dict(os.environ, isolated_environment(scratch / "replaying"), clear=True):
        history = find_sessions(None, SessionSettings(), sources=[str(folder)])
        return replay.counts(history.load(history.summaries[::-1]))


def _shares(title, counts):
    for name, part, whole, limit in (
        ("hints that did not then work", "wrong", "hints", 20),
        ("tried hints that did not work", "tried in vain", "tried", None),
        ("failures cured earlier that got no hint", "cured earlier, without", "cured earlier", 50),
        ("successful commands that got a hint", "successes with a hint", "successes", 0.2),
    ):
        share = 100 * counts[part] / max(counts[whole], 1)
        yield Row(f"{title}: {name} ({counts[part]} of {counts[whole]})", share, "%", limit)


def replayed(scratch, held_out):
    archives = [PUBLIC_DATA / f"{name}.tar.xz" for name in (*corpus.SETS, "session-bridge")]
    archives += sorted(PUBLIC_DATA.glob("histories/*.tar.xz"))
    chosen = [each for each in archives if (each.name.partition(".")[0] in HELD_OUT) == held_out]
    counts = sum((_counts(scratch, each) for each in chosen), Counter())
    return _shares("held out" if held_out else "open", counts)


def _known_failure(cache):
    """A hook's input for the best proven rewording of any project."""
    tables = (json.loads(path.read_text()) for path in cache.glob("unreflected/hints/*.json"))
    known = ((r, table) for table in tables for r in table["remedies"] if r["old"])
    remedy, table = max(known, key=lambda pair: pair[0]["sessions"])
    command = " ".join([*remedy["before"], *remedy["old"], remedy["purposes"][0]])
    event = {"hook_event_name": "PostToolUseFailure", "session_id": "s", "cwd": table["project"]}
    return event | {"tool_input": {"command": command}, "error": remedy["signs"][0]["message"]}


def timed(home):
    analysis = corpus.ours(home, "history", "--all", "--scope", "all", first=False)
    run_once(analysis)
    env, start = analysis.env, [sys.executable, "-P", "-m", "unreflected_daemon.cli", "hook"]
    cache, given = Path(env["XDG_CACHE_HOME"]), Path(env["XDG_STATE_HOME"], "unreflected/hinted")
    for table in cache.glob("unreflected/hints/*.json"):
        Path(f"{table}.refreshed").touch()
    failure = _known_failure(cache)
    speaking = Command(
        [*start, "claude", "--recall"],
        env,
        prepare=lambda: shutil.rmtree(given, ignore_errors=True),
        stdin=json.dumps(failure).encode(),
    )
    passed = failure | {"error": "12 tests passed in 0.4s\n" * 400}
    commands = {
        "the start hook": (Command([*start, "claude"], env, stdin=b"{}"), None),
        "with nothing to say": (speaking._replace(stdin=json.dumps(passed).encode()), 3),
        "with a hint": (speaking, 5),
    }
    bare = Command([sys.executable, "-c", "pass"], env)
    times = race({"bare": bare} | {name: pair[0] for name, pair in commands.items()}, rounds=21)
    if not given.exists():
        raise SystemExit("the hook gave no hint")
    for name, (_, limit) in commands.items():
        ratio = times[name].seconds / times["bare"].seconds
        yield Row(f"{name}, against a bare Python start", ratio, "×", limit)


def measure(scratch):
    yield from replayed(scratch, held_out=False)
    yield from replayed(scratch, held_out=True)
    yield from timed(corpus.multiplied_home(scratch, COPIES))

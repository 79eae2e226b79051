"""One new session in a history of 3,000."""

import itertools
import json
import os
from collections import Counter
from pathlib import Path

from tests.benchmarks import corpus
from tests.benchmarks.harness import Command, Row, race, run_once
from tests.helpers import isolated_environment, write
from unreflected_daemon.daemon.surveying import child
from unreflected_daemon.support.config import Config, SessionSettings

COPIES = 19  # of the corpus, which has 161 sessions


def _adder(home, folder):
    """Each call puts a new session of the largest project into `folder`, and none into `home`."""
    paths = sorted(corpus.projects(home).glob("*/????????-*.jsonl"))
    largest = Counter(path.parent for path in paths).most_common(1)[0][0]
    own = sorted((path for path in paths if path.parent == largest), key=os.path.getsize)
    usual, numbers = own[len(own) // 2], itertools.count(1000)
    (folder / largest.name).mkdir(parents=True)

    def add():
        number = next(numbers)
        name = corpus.as_copy(usual.name.encode(), number).decode()
        (folder / largest.name / name).write_bytes(corpus.as_copy(usual.read_bytes(), number))

    return add


def measure(scratch):
    home = os.environ.get("UNREFLECTED_TEST_HISTORY") or corpus.multiplied_home(scratch, COPIES)
    added = scratch / "heavy-added"
    add = _adder(home, added)
    env = isolated_environment(scratch / "heavy") | {"HOME": str(home)}
    settings = f"[sessions]\nsources = [{json.dumps(str(added))}]\n"
    write(Path(env["XDG_CONFIG_HOME"], "unreflected", "config.toml"), settings)
    report = Command([corpus.BIN / "unreflected", "history", "--all", "--scope", "all"], env)
    cold = run_once(report)
    config = Config(sessions=SessionSettings(sources=(str(added),)))
    request = {"config": config, "quiet": 0, "log_projects": [], "logs": []}
    survey = Command(
        list(child.COMMAND), env, stdin=f"{json.dumps(request)}\n".encode(), holds_stdin=True
    )
    first = run_once(survey)

    yield Row("the report on all projects, from nothing", cold.seconds, "s")
    yield Row("from nothing, memory", cold.mebibytes, "MiB")
    after = race({"report": report._replace(prepare=add)}, rounds=5)["report"]
    yield Row("the report after one new session", after.seconds, "s")
    yield Row("that, against from nothing", after.seconds / cold.seconds, "×", 0.1)
    yield Row("that, against from nothing, in CPU", after.cpu / cold.cpu, "×", 0.1)
    yield Row("the daemon's child on all projects, as once a day, CPU", first.cpu, "s")
    yield Row("the daemon's child on all projects, memory", first.mebibytes, "MiB")
    after = race({"child": survey._replace(prepare=add)}, rounds=5)["child"]
    yield Row("the daemon's child after one new session, CPU", after.cpu, "s", 1)
    yield Row("the daemon's child after one new session, memory", after.mebibytes, "MiB", 100)

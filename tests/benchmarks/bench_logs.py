"""Reflecting on 1,000 logs: `unreflected reflect --json`, beside a 200-line instruction file."""

import itertools
import json
import random
import subprocess
from datetime import datetime, timedelta

from tests.benchmarks.harness import BIN, Command, Row, race
from tests.helpers import isolated_environment, write

LOGS, VOCABULARY = 1000, 3000
LOG = """# {}

{}. {}.

## Lessons
- Always {}.
- Never {}.

## Gotchas
- {}.

## Open problems
- {}.
"""


def measure(scratch):
    chance = random.Random(1)
    syllables = ["".join(pair) for pair in itertools.product("bcdfglmnprst", "aeiou")]
    words = ["".join(chance.choices(syllables, k=3)) for _ in range(VOCABULARY)]
    weights = list(itertools.accumulate(1 / (rank + 10) for rank in range(VOCABULARY)))

    def sentence():
        return " ".join(chance.choices(words, cum_weights=weights, k=10))

    home = scratch / "logs"
    project, env = home / "app", isolated_environment(home)
    write(project / "CLAUDE.md", "# App\n\n" + "".join(f"- {sentence()}\n" for _ in range(200)))
    for number in range(LOGS):
        name = f"{datetime(2026, 1, 1) + timedelta(hours=number):%Y-%m-%d.%H%M%S}.md"
        write(project / "memory/log" / name, LOG.format(*(sentence() for _ in range(7))))
    command = [BIN / "unreflected", "reflect", project, "--json"]
    report = json.loads(subprocess.run(command, env=env, capture_output=True, check=True).stdout)
    yield Row("lessons found", len(report["findings"]) + report["more_lessons"], "lessons")
    yield Row("reflect", race({"ours": Command(command, env)}, rounds=3)["ours"].seconds, "s", 3)

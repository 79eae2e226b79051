"""Searching 3,000 sessions: `unreflected search --all WORDS`."""

import json
import subprocess
import sys

from tests.benchmarks import corpus
from tests.benchmarks.harness import Command, Row, race, run_once

SESSIONS = 3000
QUERIES = {
    "a rare word": "ENOENT",
    "an error": "Cannot find module",
    "a common word": "the",
    "a pasted error that nothing holds in full": "error TS2307: Cannot find module 'zork' or its"
    " corresponding type declarations",
}


def _sessions(home):
    command = corpus.ours(home, "sessions", "--all", "--json", first=False)
    return len(json.loads(subprocess.check_output(command.argv, env=command.env))["sessions"])


def measure(scratch):
    home = corpus.multiplied_home(scratch, -(-SESSIONS // _sessions(corpus.corpus_home(scratch))))
    yield Row("sessions", _sessions(home), "")
    searches = {
        name: corpus.ours(home, "search", "--all", words, first=False)
        for name, words in QUERIES.items()
    }
    first = run_once(searches["an error"])
    yield Row("the first search, which builds the index", first.seconds, "s")
    yield Row("the first search, memory", first.mebibytes, "MiB")
    bare = Command([sys.executable, "-c", "pass"], searches["an error"].env)
    times = race({"bare": bare, **searches})
    for name in searches:
        ratio = times[name].seconds / times["bare"].seconds
        yield Row(f"{name}, against a bare Python start", ratio, "×", 6)
    transcript = min(corpus.projects(home).glob("*/*.jsonl"))
    changed = run_once(searches["an error"]._replace(prepare=transcript.touch))
    yield Row("after a transcript has changed", changed.seconds, "s")

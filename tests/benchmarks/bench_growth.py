"""How cost grows with a transcript's size, and with the number of distinct prompts."""

import itertools
import json
import random
import re
from collections import Counter

from tests.benchmarks import corpus
from tests.benchmarks.harness import Row, race
from tests.sessions.transcripts import Transcript

SMALL, LARGE = 5_000_000, 500_000_000  # bytes; a transcript under 4 MB is simply read again
PROMPTS, PROMPTS_A_SESSION = 2000, 20
OPENINGS = ("", "", "", "no, don't ", "always ", "please ")  # requests and corrections


def _after_a_line(scratch, size, *arguments):
    home = corpus.one_transcript_home(scratch, size)
    (path,) = corpus.projects(home).glob("*/*.jsonl")

    def append():
        with path.open("a") as file:
            print(
                json.dumps(Transcript().says(f"go on {path.stat().st_size}").records[-1]), file=file
            )

    return corpus.ours(home, *arguments, first=False)._replace(prepare=append)


def _home_of_prompts(scratch, count):
    """Their words are the corpus's, each as common as it is there."""
    path = max(corpus.projects(corpus.corpus_home(scratch)).glob("*/*.jsonl"), key=_size)
    counted = Counter(re.findall(r"(?<= )[a-z]{3,}(?= )", path.read_text(errors="replace")))
    words, weights = list(counted), list(itertools.accumulate(counted.values()))
    home, chance = scratch / f"prompts-{count}", random.Random(count)
    for number in range(count // PROMPTS_A_SESSION):
        written = Transcript(f"s{number}", days_ago=1 + number / 10)
        for _ in range(PROMPTS_A_SESSION):
            said = chance.choices(words, cum_weights=weights, k=chance.randint(4, 12))
            written.works(chance.choice(OPENINGS) + " ".join(said))
        written.save(home / ".claude")
    return home


def _size(path):
    return path.stat().st_size


def measure(scratch):
    # Only the reading resumes: the analysis goes through the whole of a session that has changed.
    for command, limit in (("sessions", 1.5), ("history", None)):
        runs = {size: _after_a_line(scratch, size, command, "--all") for size in (SMALL, LARGE)}
        times = race(runs, rounds=3)
        for size, timing in times.items():
            yield Row(f"`{command}` after a line is added to {size // 10**6} MB", timing.cpu, "s")
        yield Row("the larger against the smaller", times[LARGE].cpu / times[SMALL].cpu, "×", limit)

    report = ("history", "--all", "--scope", "all")
    homes = {count: _home_of_prompts(scratch, count) for count in (PROMPTS, 10 * PROMPTS)}
    times = race({n: corpus.ours(home, *report, first=True) for n, home in homes.items()}, rounds=3)
    for count, timing in times.items():
        yield Row(f"`history` on {count:,} distinct prompts, CPU", timing.cpu, "s")
    yield Row("ten times the prompts", times[10 * PROMPTS].cpu / times[PROMPTS].cpu, "×", 12)

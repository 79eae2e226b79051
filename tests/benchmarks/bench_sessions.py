"""Reading Claude Code transcripts: `unreflected sessions --all --json`."""

from tests.benchmarks import corpus
from tests.benchmarks.harness import Row, race, run_once

LIST = ("sessions", "--all", "--json")
MEMORY_LIMIT = 80


def _reads(home):
    return {
        "first read": corpus.ours(home, *LIST, first=True),
        "second read": corpus.ours(home, *LIST, first=False),
    }


def measure(scratch):
    home = corpus.corpus_home(scratch)
    times = race({"bare json.loads": corpus.bare_json(home), **_reads(home), **corpus.peers(home)})
    yield Row("corpus", corpus.megabytes(home), "MB")
    for name, timing in times.items():
        yield Row(name, timing.seconds, "s")
        yield Row(
            f"{name}, memory", timing.mebibytes, "MiB", MEMORY_LIMIT if "read" in name else None
        )
    for name, limit in (("first read", 1.5), ("second read", 0.4)):
        ratio = times[name].seconds / times["bare json.loads"].seconds
        yield Row(f"{name} against bare json.loads", ratio, "×", limit)

    if earlier := corpus.released(first := _reads(home)["first read"]):
        times = race({"now": first, "release": earlier}, rounds=15)
        for clock in ("seconds", "cpu"):
            ratio = getattr(times["now"], clock) / getattr(times["release"], clock)
            yield Row(f"first read against the release, {clock}", ratio, "×", 1.1)

    larger = {
        f"tenfold {name}": each
        for name, each in _reads(corpus.multiplied_home(scratch, 10)).items()
    }
    times = race({**_reads(home), **larger}, rounds=3)
    for name in _reads(home):
        tenfold = times[f"tenfold {name}"]
        yield Row(f"{name}, ten times the data", tenfold.seconds / times[name].seconds, "×", 11)
        yield Row(f"{name}, ten times the data, memory", tenfold.mebibytes, "MiB", MEMORY_LIMIT)

    single = run_once(corpus.ours(corpus.one_transcript_home(scratch), *LIST, first=True))
    yield Row("one 500 MB transcript", single.seconds, "s")
    yield Row("one 500 MB transcript, memory", single.mebibytes, "MiB", MEMORY_LIMIT)

"""Finding what goes wrong: `unreflected history --all --scope all`."""

import shutil

from tests.benchmarks import corpus
from tests.benchmarks.harness import Row, race

REPORT = ("history", "--all", "--scope", "all")
ANALYSING_PEERS = ("ruleprobe", "claude-doctor")


def _runs(home):
    warm = corpus.ours(home, *REPORT, first=False)
    cache = warm.env["XDG_CACHE_HOME"]
    return {
        "from nothing": corpus.ours(home, *REPORT, first=True),
        "warm store, new analysis": warm._replace(
            prepare=lambda: shutil.rmtree(cache, ignore_errors=True)
        ),
        "warm, nothing changed": warm,
    }


def measure(scratch):
    home = corpus.corpus_home(scratch)
    times = race({"bare json.loads": corpus.bare_json(home), **_runs(home), **corpus.peers(home)})
    seconds = {name: timing.seconds for name, timing in times.items()}
    for name, value in seconds.items():
        yield Row(name, value, "s", 0.3 if name == "warm, nothing changed" else None)
    yield Row("from nothing, memory", times["from nothing"].mebibytes, "MiB")
    for name, limit in zip(_runs(home), (2.5, 1, 1), strict=True):
        yield Row(
            f"{name} against bare json.loads",
            seconds[name] / seconds["bare json.loads"],
            "×",
            limit,
        )
    for peer in corpus.peers(home):
        limit = 1 if peer in ANALYSING_PEERS else 3
        yield Row(
            f"from nothing against {peer}", seconds["from nothing"] / seconds[peer], "×", limit
        )

    larger = {
        f"tenfold {name}": each for name, each in _runs(corpus.multiplied_home(scratch, 10)).items()
    }
    times = race({**_runs(home), **larger}, rounds=3)
    for name in _runs(home):
        ratio = times[f"tenfold {name}"].seconds / times[name].seconds
        yield Row(f"{name}, ten times the data", ratio, "×", 11)

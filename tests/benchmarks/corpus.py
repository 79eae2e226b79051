"""The public Claude Code transcripts as a benchmark corpus, and what is raced on it."""

import os
import re
import shutil
import sys
import tarfile
import uuid
from pathlib import Path

from tests.benchmarks.harness import BIN, Command
from tests.helpers import PUBLIC_DATA, isolated_environment

SETS = ("context-evaluator", "agent-swarm", "claude-code-log")
PEERS = {
    "ccusage": ["claude", "daily", "--offline", "--json"],
    "ruleprobe": ["report", "--json"],
    "claude-doctor": ["--json"],
}
_UUID = re.compile(rb"[0-9a-f]{8}(?=-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12})")
_BARE = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).rglob("*.jsonl"):
    with open(path, "rb") as file:
        for line in file:
            json.loads(line)
"""


def projects(home):
    return Path(home, ".claude", "projects")


def megabytes(home):
    return sum(path.stat().st_size for path in projects(home).rglob("*.jsonl")) / 1e6


def corpus_home(scratch):
    """A home folder that holds the three sets. It is made once for each scratch folder."""
    home = scratch / "corpus"
    if not home.exists():
        for name in SETS:
            archive = PUBLIC_DATA / f"{name}.tar.xz"
            if not archive.exists():
                raise SystemExit(f"the public transcripts are not at {archive}")
            with tarfile.open(archive) as tar:
                tar.extraction_filter = getattr(tarfile, "data_filter", None)
                tar.extractall(scratch / "sets")
            projects(home).mkdir(parents=True, exist_ok=True)
            for folder in projects(scratch / "sets" / name).iterdir():
                folder.rename(projects(home) / folder.name)
    return home


def as_copy(data, number):
    """The same records under other ids, so that no tool can take them for a fork's copies."""
    data = _UUID.sub(lambda match: b"%08x" % (int(match[0], 16) ^ number), data)
    return data.replace(b'"msg_', b'"msg%d' % number).replace(b'"toolu_', b'"toolu%d' % number)


def multiplied_home(scratch, times):
    """A home folder with so many times the sessions, in the same projects."""
    home, original = scratch / f"corpus-{times}", projects(corpus_home(scratch))
    if not home.exists():
        for path in original.rglob("*.jsonl"):
            name, data = bytes(path.relative_to(original)), path.read_bytes()
            for number in range(times):
                renamed = as_copy(name, number).decode().replace("/agent-", f"/agent-{number}")
                copy = projects(home) / renamed
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(as_copy(data, number))
    return home


def one_transcript_home(scratch, size=500_000_000):
    """A home folder with a single transcript of `size` bytes: the sessions, one after another."""
    home = scratch / f"corpus-one-file-{size}"
    if not home.exists():
        parts = sorted(projects(corpus_home(scratch)).glob("*/????????-*.jsonl"))
        (folder := projects(home) / "-work").mkdir(parents=True)
        with open(folder / f"{uuid.UUID(int=1)}.jsonl", "wb") as file:
            for number in range(10):
                for path in parts:
                    if file.tell() < size:
                        file.write(as_copy(path.read_bytes(), number))
    return home


def bare_json(home):
    """The yardstick: `json.loads` on every line, and nothing else."""
    return Command([sys.executable, "-c", _BARE, projects(home)], isolated_environment(home))


def ours(home, *arguments, first):
    """`unreflected ARGUMENTS`, from nothing if `first`, else with what its last run stored."""
    state = Path(home, "first-run" if first else "later-run")
    env = isolated_environment(state) | {"HOME": str(home)}
    prepare = (lambda: shutil.rmtree(state, ignore_errors=True)) if first else None
    return Command([BIN / "unreflected", *arguments], env, prepare)


def released(command):
    """The same command from the `bin` folder that `UNREFLECTED_TEST_RELEASE` names, if any."""
    folder = os.environ.get("UNREFLECTED_TEST_RELEASE")
    return folder and command._replace(argv=[Path(folder, "unreflected"), *command.argv[1:]])


def peers(home):
    """The other tools that are on PATH, by name, each reading the same transcripts offline."""
    env = isolated_environment(home) | {"CLAUDE_CONFIG_DIR": str(Path(home, ".claude"))}
    found = {name: shutil.which(name) for name in PEERS}
    return {name: Command([path, *PEERS[name]], env) for name, path in found.items() if path}

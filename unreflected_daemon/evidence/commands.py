"""What a shell command is for: its program, its operation and its job."""

from __future__ import annotations

import functools
import re
from typing import Literal, NamedTuple

from unreflected_daemon.support.shell import commands_of

Job = Literal["test", "lint", "types", "format", "build", "install", "lookup", "vcs", "other"]
CHECKS = ("test", "lint", "types", "build")
HOOKED = ("git commit", "git push")  # a project's hooks run its checks in these


def _set(names: str) -> frozenset[str]:
    return frozenset(names.split())


_LOOKUPS = _set(
    "Get-ChildItem Get-Content Select-Object Select-String Set-Location "
    "ack ag awk basename bat cat cd cmp column cut date df diff dirname du echo egrep exit false "
    "fd file find grep head hexdump jq less ls lsof man nl od pgrep printenv printf ps pwd read "
    "readlink realpath rg sed set sleep sort stat tail tee test tr tree true type uname uniq wait "
    "wc whereis which whoami xargs xxd yq"
)
# After an unknown program, these are more likely its own operations.
_PLAIN_VERBS = _set("cut diff exit file find read set sleep sort test type wait")
# How many words after the program name its operation.
_VERBS = dict.fromkeys(
    _set(
        "alembic biome bun bundle cargo composer deno docker docker-compose dotnet flutter git go "
        "golangci-lint gradle gradlew helm just make mix mvn mvnw npm pip pip3 pipenv pnpm podman "
        "poetry rails rake ruff swift task terraform ty uv yarn"
    ),
    1,
) | dict.fromkeys(_set("aws gcloud gh glab kubectl"), 2)
_GROUPS = _set("buildx compose exec mod pip run run-script tool workspace x")
_RUNS_BINARIES = _set("bun pnpm yarn")
_LAUNCHERS = _set("bash bunx node npx perl php python python3 ruby sh tsx uvx zsh")
_NO_VERBS = _set(
    "black chmod cp curl eslint export flake8 gofmt isort jest kill ln mkdir mocha mv mypy open "
    "pkill prettier psql pylint pyright pytest rm rspec rsync rubocop scp source sqlite3 ssh tar "
    "touch tsc vitest wget"
)
_TOOLS = frozenset(_VERBS) | _LAUNCHERS | _NO_VERBS
_TAKES_VALUE = _set("-C -c -f -n -p -pl --cwd --dir --file --filter --prefix --project --repo")
_MENDS = _set("--fix --write --apply --autocorrect -a -A")
_ONLY_CHECKS = re.compile(r"^(?:--check|--verify|--dry-run|--lint|-l$)|:check")
_VERB = re.compile(r"[a-zA-Z:][\w:-]*$")
_SCRIPT = re.compile(r"[\w./-]+\.(?:[cm]?[jt]sx?|py|sh|rb|php|pl)$")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_JOBS: tuple[tuple[Job, str], ...] = (
    (
        "lookup",
        r"^git (?:blame|check-ignore|describe|diff|grep|log|ls-\w+|merge-base|remote"
        r"|rev-\w+|show|status)$|^(?:gh|glab) \w+ (?:checks|diff|list|status|view|watch)$"
        r"|^(?:docker|podman)(?: compose)? (?:images|info|inspect|logs|ps)$"
        r"|^kubectl (?:describe|get|logs)\b|^(?:npm|pnpm|pip3?) (?:list|ls|show|view)$",
    ),
    ("vcs", r"^(?:git|gh|glab)\b"),
    ("install", r"\b(?:add|install|sync|tidy)$|^(?:npm|pnpm|bun) (?:ci|i)$|^yarn$"),
    ("types", r"type.?check|check.?types|\b(?:tsc|mypy|pyright|ty check|cargo check)\b"),
    ("format", r"\b(?:fmt|format|fix|black|prettier|gofmt|isort|spotless:?[aA]pply)\b"),
    (
        "test",
        r"\b(?:tests?|pytest|jest|vitest|mocha|rspec|nextest|unittest|tox|e2e|verify|bench|phpunit"
        r"|ctest)\b",
    ),
    ("lint", r"lint|\b(?:check|clippy|vet|flake8|rubocop|phpstan|ruff|checkstyle|spotlessCheck)\b"),
    ("build", r"\b(?:build|compile|package|assemble)\b|^(?:c?make|ninja)$"),
)


# What destroys work or switches a safeguard off. It may get past an error, but is no remedy.
_DRASTIC_WORDS = _set(
    "--admin --break-system-packages --force --force-with-lease --insecure --no-verify -DskipTests"
    " -Dmaven.test.skip=true GIT_SSL_NO_VERIFY=1 HUSKY=0 NODE_TLS_REJECT_UNAUTHORIZED=0 sudo"
    " db:drop db:reset -lock=false force-unlock"
)
_DRASTIC_COMMANDS = re.compile(
    r"git (?:push (?:.* )?-f\b|reset --hard|clean|restore(?! --staged)|branch -D"
    r"|checkout (?:\S+ )?(?:--|\.)(?= |$))"
    r"|(?:kill|pkill|killall|dropdb|rm -\w*[rR]\w*|chmod (?:-R )?777|curl (?:.* )?-k)\b"
    r"|(?:docker|podman) (?:rm|kill|stop(?= \$)|\w+ prune|volume rm|compose down -v)"
    r"|kubectl delete|terraform destroy|\S+ (?:prisma )?migrate reset|\S*gradlew? .*-x test\b"
)


class Step(NamedTuple):
    """One simple command of a command line."""

    words: tuple[str, ...]  # as typed, without redirections
    core: tuple[str, ...]  # from the real program on, past variables and wrappers
    purpose: str  # the program and its operation: `git commit`, `npm run lint`
    job: Job
    piped: bool  # its input comes from a pipe

    @property
    def program(self) -> str:
        return self.purpose.partition(" ")[0]

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @property
    def drastic(self) -> str | None:
        """The part of it that destroys something or skips a safeguard."""
        if words := _DRASTIC_WORDS.intersection(self.words):
            return min(words)
        found = _DRASTIC_COMMANDS.match(" ".join(self.core[:12]))
        return found[0] if found else None

    @property
    def is_script(self) -> bool:
        """Whether it runs code of the agent's own, which may change any file."""
        return self.purpose in _LAUNCHERS or (self.program == "sed" and self.job != "lookup")

    @property
    def opening(self) -> int:
        """How many of its words it takes to name its purpose, wrappers and options included."""
        last = self.purpose.rpartition(" ")[2]
        return next((n for n, word in enumerate(self.words, 1) if word.endswith(last)), 1)

    @property
    def operands(self) -> tuple[str, ...]:
        """What it was run on, as far as that shows without knowing the program's options."""
        named = self.purpose.split()
        return tuple(word for word in self.core[1:] if word not in named and word[0] not in "-+")


def _name(word: str) -> str:
    return word.rpartition("/")[2]


def _core(words: tuple[str, ...]) -> tuple[str, ...]:
    """Any unknown program with a known tool soon after it is a wrapper, like `timeout 5 make`."""
    while len(words) > 1 and _ASSIGNMENT.match(words[0]):
        words = words[1:]
    if (first := _name(words[0])) in _TOOLS or first in _LOOKUPS:
        return words
    for index, word in enumerate(words[1:4], 1):
        if word in ("install", "uninstall", "-v"):
            break
        direct = index == 1 or words[index - 1][0].isdigit()
        if word in _TOOLS or (word in _LOOKUPS and word not in _PLAIN_VERBS and direct):
            return words[index:]
    return words


def _purpose(core: tuple[str, ...]) -> str:
    program = _name(core[0])
    if program in _LOOKUPS or program in _NO_VERBS:
        return program
    named, wanted, rest = [program], _VERBS.get(program, 1), iter(core[1:])
    for word in rest:
        if word == "-m" and program.startswith("python"):
            named.append(word)
        elif word in _TAKES_VALUE:
            next(rest, None)
        elif word.startswith(("-", "+")):
            if program not in _TOOLS:
                break
        elif word in _TOOLS and (named[-1] in _GROUPS | _RUNS_BINARIES or program in _LAUNCHERS):
            return " ".join((*named, _purpose((word, *rest))))
        elif program in _LAUNCHERS and "$" in word and _SCRIPT.match(_name(word).rstrip('"')):
            return " ".join((*named, _name(word).rstrip('"')))
        elif _VERB.match(word) or _SCRIPT.match(word):
            named.append(word)
            wanted += word.endswith(("manage.py", "artisan"))  # These take operations of their own.
            wanted -= word not in _GROUPS or (word == "run" and program in ("docker", "podman"))
            if wanted <= 0:
                break
        else:
            break
    return " ".join(named)


@functools.lru_cache(maxsize=1 << 12)
def _named_job(purpose: str) -> Job:
    for job, pattern in _JOBS:
        if re.search(pattern, purpose):
            return job
    return "other"


def _job(core: tuple[str, ...], purpose: str) -> Job:
    if purpose in _LOOKUPS or not {"--help", "--version"}.isdisjoint(core):
        return "other" if purpose == "sed" and "-i" in core else "lookup"
    job = _named_job(purpose)
    if purpose == "git branch" and {"-d", "-D", "-m"}.isdisjoint(core):
        return "lookup"
    if job == "lint" and not _MENDS.isdisjoint(core):
        return "format"
    if job == "format" and any(_ONLY_CHECKS.search(word) for word in core):
        return "lint"
    return job


@functools.lru_cache(maxsize=1 << 14)
def step_of(words: tuple[str, ...], piped: bool = False) -> Step:
    core = _core(words)
    purpose = _purpose(core)
    return Step(words, core, purpose, _job(core, purpose), piped)


@functools.lru_cache(maxsize=1 << 16)
def steps_of(command: str) -> tuple[Step, ...]:
    """The simple commands of a line, in order; those inside `$(…)` are only arguments."""
    return tuple(step_of(each.words, each.follows == "|") for each in commands_of(command))

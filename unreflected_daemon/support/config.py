"""`config.toml`: its settings, their defaults, and how a file is checked against them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from unreflected_daemon.support import files, paths, stored
from unreflected_daemon.support.errors import Notice, UserError, cause
from unreflected_daemon.support.times import DAY, HOUR, MINUTE, parse_duration

FORMAT_VERSION = 1
SIZE_LIMIT = files.MB
_MOST_DOTS = 500


class NudgeSettings(NamedTuple):
    threshold: int = 1
    settle: float = 2 * MINUTE
    cooldown: float = 12 * HOUR
    remind: float | None = 2 * DAY
    quiet_hours: tuple[int, int] | None = None  # start and end, in minutes after midnight


class LogSettings(NamedTuple):
    also: tuple[str, ...] = ()


class SessionSettings(NamedTuple):
    enabled: bool = True
    exclude: tuple[str, ...] = ()
    keep: float | None = 365 * DAY
    sources: tuple[str, ...] = ()


class MoodSettings(NamedTuple):
    projects: tuple[str, ...] = ()


class ModelSettings(NamedTuple):
    url: str = ""
    name: str = ""
    api_key_env: str = ""
    command: tuple[str, ...] = ()
    timeout: float = 2 * MINUTE
    context: int = 4096  # tokens; Ollama's default, past which it cuts a prompt without a word


class Config(NamedTuple):
    roots: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    logs: LogSettings = LogSettings()
    nudge: NudgeSettings = NudgeSettings()
    sessions: SessionSettings = SessionSettings()
    mood: MoodSettings = MoodSettings()
    model: ModelSettings | None = None
    warnings: tuple[Notice, ...] = ()


def _string(value: object) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise ValueError("must be text in quotes")
    return value


def _strings(value: object) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise ValueError('must be a list of texts, such as ["a", "b"]')
    texts = tuple(map(_string, value))
    if odd := [each for each in texts if not stored.is_path(each)]:
        raise ValueError(f"{odd[0]!r} cannot be written in this locale; set LANG=C.UTF-8")
    return texts


def _folders(value: object) -> tuple[str, ...]:
    # Relative to home, not to the working directory: a shell and the service must agree.
    home = os.path.expanduser("~")
    return tuple(
        os.path.normpath(os.path.join(home, os.path.expanduser(item))) for item in _strings(value)
    )


def _log_glob(given: str) -> str:
    """A glob that ends in `.md`. A folder stands for the logs directly in it."""
    parts = [part for part in given.replace(os.sep, "/").split("/") if part not in ("", os.curdir)]
    if not parts or os.path.isabs(given) or given.startswith("~") or os.pardir in parts:
        raise ValueError(f'{given!r} must be a path below a project, such as "tasks/lessons.md"')
    glob, suffix = "/".join(parts), os.path.splitext(given)[1].lower()
    if suffix not in ("", ".md"):
        raise ValueError(f'{given!r} must end in ".md", as logs do, or in "/" for a folder')
    if suffix:
        return glob
    return f"{glob}.md" if glob.endswith("*") and parts[-1] != "**" else f"{glob}/*.md"


def _flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError("must be true or false")
    return value


def _count(value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or value < 1:
        raise ValueError("must be a whole number, 1 or more")
    return value


def _duration(value: object) -> float:
    return parse_duration(str(value))


def _duration_or(word: str) -> Callable[[object], float | None]:
    return lambda value: None if str(value).strip().lower() == word else _duration(value)


def _hours(value: object) -> tuple[int, int] | None:
    text = _string(value).replace("–", "-").strip()
    if not text:
        return None
    try:
        (h1, m1), (h2, m2) = (map(int, end.split(":")) for end in text.split("-"))
        if not (0 <= m1 < 60 and 0 <= m2 < 60 and max(h1 * 60 + m1, h2 * 60 + m2) <= 24 * 60):
            raise ValueError
    except ValueError:
        raise ValueError('must look like "22:00-08:00"') from None
    return h1 * 60 + m1, h2 * 60 + m2


_Readers = dict[str, Callable[[object], Any]]
_TOP: _Readers = {"version": _count, "roots": _folders, "exclude": _strings}
_TABLES: dict[str, _Readers] = {
    "logs": {"also": lambda value: tuple(map(_log_glob, _strings(value)))},
    "nudge": {
        "threshold": _count,
        "settle": _duration,
        "cooldown": _duration,
        "remind": _duration_or("never"),
        "quiet_hours": _hours,
    },
    "sessions": {
        "enabled": _flag,
        "exclude": _folders,
        "keep": _duration_or("forever"),
        "sources": _folders,
    },
    "mood": {"projects": _folders},
    "model": {
        "url": _string,
        "name": _string,
        "api_key_env": _string,
        "command": _strings,
        "timeout": _duration,
        "context": _count,
    },
}


def _unknown_key(name: str) -> str:
    import difflib

    known = [*_TOP, *_TABLES, *(f"{table}.{key}" for table in _TABLES for key in _TABLES[table])]
    last = name.rpartition(".")[2].lower()
    close = [key for key in known if key.rpartition(".")[2] == last]
    close = close or difflib.get_close_matches(name.lower(), known, n=1)
    return f"unknown key {name!r} is ignored" + (f"; did you mean {close[0]!r}?" if close else "")


def _read_table(
    items: Iterable[tuple[str, object]], readers: _Readers, prefix: str, unknown: list[str]
) -> dict[str, Any]:
    values = {}
    for key, value in items:
        reader = readers.get(key.lower())
        if reader is None:
            unknown.append(_unknown_key(prefix + key))
            continue
        try:
            values[key.lower()] = reader(value)
        except ValueError as error:
            raise ValueError(f"{prefix}{key}: {error}") from None
    return values


def _model(values: dict[str, Any]) -> ModelSettings | None:
    if not values:
        return None
    model = ModelSettings(**values)
    if bool(model.command) == bool(model.url) or (model.url and not model.name):
        raise ValueError("[model] needs either url and name, or command")
    return model


def parse_config(text: str, path: str) -> Config:
    """Raises `ValueError` for a wrong value; an unknown key is only a warning."""
    import tomllib

    # The parser's time and memory grow with the square of the parts in a dotted key.
    if any(line.count(".") > _MOST_DOTS for line in text.split("\n")):
        raise ValueError(f"has a line with more than {_MOST_DOTS} dots; split it")
    unknown: list[str] = []
    tables: dict[str, dict[str, Any]] = {name: {} for name in _TABLES}
    top: dict[str, Any] = {}
    for key, value in tomllib.loads(text).items():
        if (name := key.lower()) not in _TABLES:
            top |= _read_table([(key, value)], _TOP, "", unknown)
        elif isinstance(value, dict):
            tables[name] = _read_table(value.items(), _TABLES[name], f"{key}.", unknown)
        else:
            raise ValueError(f"{key}: must be a table, written [{name}]")
    if top.pop("version", FORMAT_VERSION) > FORMAT_VERSION:
        raise ValueError("was written for a newer unreflected; upgrade it")
    return Config(
        **top,
        logs=LogSettings(**tables["logs"]),
        nudge=NudgeSettings(**tables["nudge"]),
        sessions=SessionSettings(**tables["sessions"]),
        mood=MoodSettings(**tables["mood"]),
        model=_model(tables["model"]),
        warnings=tuple(Notice("config_unknown_key", path, message) for message in unknown),
    )


def load_config() -> Config:
    """The user's settings, or the defaults where there is no file. Raises `UserError`."""
    path = paths.config_file()
    try:
        return parse_config(files.decode(files.read_bytes(path, SIZE_LIMIT)), path)
    except (FileNotFoundError, NotADirectoryError):
        return Config()
    except (OSError, ValueError, RecursionError) as error:
        raise UserError(f"{path}: {cause(error)}") from None

"""Three made-up projects and their session logs."""

from __future__ import annotations

import json
import os
import time
from pathlib import Path
from typing import NamedTuple

from unreflected_daemon.backlog.names import LOG_FOLDER
from unreflected_daemon.backlog.state import STATE_FILE
from unreflected_daemon.support.times import DAY, iso


class Log(NamedTuple):
    project: str
    days_ago: float
    title: str
    summary: str
    gotcha: str
    reflected: bool = False


LOGS = (
    Log(
        "shop",
        9.2,
        "Add discount codes",
        "Codes are checked in `cart/pricing.py`, before tax.",
        "Prices are whole cents. Never use floats for them.",
        reflected=True,
    ),
    Log(
        "shop",
        4.1,
        "Fix the refund total",
        "Refunds left out shipping. Added a regression test.",
        "The tests need the database: run `make db-up` before `pytest`.",
    ),
    Log(
        "shop",
        2.3,
        "Export orders as CSV",
        "Orders stream in pages of 500.",
        "The tests need the database, so run `make db-up` first.",
    ),
    Log(
        "infra",
        3.4,
        "Rotate the staging certificates",
        "Renewal now runs from a timer.",
        "The proxy reads certificates only at start. Reload it after a renewal.",
    ),
    Log(
        "handbook",
        6.0,
        "Rewrite the onboarding page",
        "Cut it from nine steps to four.",
        "The link checker misses anchors unless it is given `--fragments`.",
        reflected=True,
    ),
)


def _write_log(root: Path, log: Log) -> Path:
    written = time.time() - log.days_ago * DAY
    name = time.strftime("%Y-%m-%d.%H%M%S.md", time.localtime(written))
    path = root / log.project / LOG_FOLDER / name
    path.parent.mkdir(parents=True, exist_ok=True)
    text = f"# {log.title}\n\n## Summary\n{log.summary}\n\n## Gotchas\n- {log.gotcha}\n"
    path.write_text(text, encoding="utf-8")
    os.utime(path, (written, written))
    return path


def write_projects(root: Path) -> None:
    processed: dict[str, dict[str, str]] = {}
    for log in LOGS:
        name = _write_log(root, log).name
        if log.reflected:
            processed.setdefault(log.project, {})[f"log/{name}"] = iso(time.time() - DAY)
    for project, keys in processed.items():
        text = json.dumps({"processed": keys}, indent=2)
        (root / project / STATE_FILE).write_text(f"{text}\n", encoding="utf-8")

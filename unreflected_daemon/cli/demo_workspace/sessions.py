"""A made-up fortnight of sessions in the shop project, and those that follow its first fix."""

from __future__ import annotations

import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from unreflected_daemon.cli.demo_workspace.transcript import (
    Calls,
    Replies,
    Says,
    Step,
    runs,
    write_transcript,
)
from unreflected_daemon.support.times import DAY

INSTRUCTIONS = """\
# Shop

An online shop: a Django back end in `shop/`, and its storefront in `web/`.

## Conventions

- Prices are whole cents.

## Commands

- Start the development server with `make serve`.
"""

_PASSES = runs("uv run pytest -q", "148 passed in 6.21s")
_LINTED = runs("make lint", "All checks passed!")
_WRONG_PYTHON = (
    runs(
        "pytest -q",
        "ImportError while loading conftest 'tests/conftest.py'.\n"
        "tests/conftest.py:3: in <module>\n    import django\n"
        "E   ModuleNotFoundError: No module named 'django'",
        code=4,
    ),
    runs("which pytest python3", "/usr/bin/pytest\n/usr/bin/python3"),
    runs("ls", "CLAUDE.md\nMakefile\npyproject.toml\nshop\ntests\nuv.lock\nweb"),
    _PASSES,
)
_WRONG_FOLDER = (
    runs("npm run build", 'npm error Missing script: "build"', code=1),
    runs("cd web && npm run build", "✓ built in 3.12s"),
)
_UNFORMATTED = (
    runs("make lint", "Would reformat: shop/version.py\n1 file would be reformatted", code=2),
    runs("make format", "1 file reformatted, 61 files left unchanged"),
    _LINTED,
)


def _corrected(words: str) -> tuple[Step, ...]:
    return (
        Replies("I added the column to the existing migration."),
        Says(words),
        Replies("Sorry. I restored it, and put the column in a new migration."),
    )


class Task(NamedTuple):
    request: str
    file: str
    trouble: Sequence[Step] = ()
    last_words: str = ""


_PAST = {
    13.1: Task("Let customers save a second address", "shop/addresses.py", _WRONG_PYTHON),
    12.2: Task("Show stock levels on the product page", "web/src/Product.tsx", _WRONG_FOLDER),
    10.9: Task(
        "Record when an order was shipped",
        "shop/orders.py",
        (*_WRONG_PYTHON, *_corrected("Never edit an existing migration.")),
    ),
    9.2: Task("Add discount codes to the cart", "shop/cart/pricing.py", (_LINTED, *_WRONG_PYTHON)),
    8.0: Task("Prepare the patch release", "shop/version.py", (*_UNFORMATTED, *_WRONG_PYTHON)),
    6.1: Task(
        "Make the checkout form work on small screens",
        "web/src/Checkout.tsx",
        _WRONG_FOLDER,
        "Oh nice, that looks great. Thank you!",
    ),
    5.2: Task(
        "Store a gift note with each order",
        "shop/orders.py",
        (*_WRONG_PYTHON, *_corrected("Don't edit an existing migration, it ran on staging.")),
    ),
    4.1: Task(
        "Fix the refund total, which leaves out shipping",
        "shop/refunds.py",
        _WRONG_PYTHON,
        "Ugh, the same import error again? This is so frustrating.",
    ),
    3.0: Task("Speed up the search suggestions", "web/src/Search.tsx", (*_WRONG_FOLDER, _PASSES)),
    2.3: Task("Export orders as CSV", "shop/exports.py", _WRONG_PYTHON),
    1.2: Task(
        "Keep the currency of each payment",
        "shop/payments.py",
        (*_corrected("I told you before: never edit an existing migration."), _PASSES),
    ),
    0.3: Task(
        "Get the hotfix ready to ship",
        "shop/version.py",
        (*_UNFORMATTED, *_WRONG_PYTHON),
        "Perfect, thanks. That was a real help.",
    ),
}
LATER = (
    Task("Send a receipt after payment", "shop/receipts.py", [_PASSES]),
    Task("Round tax per line, not per order", "shop/cart/tax.py", [_LINTED, _PASSES]),
    Task("Expire carts after thirty days", "shop/cart/cleanup.py", [_PASSES]),
    Task("Paginate the order history", "shop/history.py", [_PASSES]),
    Task("Reject postcodes that we cannot ship to", "shop/shipping.py", [_PASSES]),
    Task("Retry failed webhooks", "shop/webhooks.py", [_PASSES], "Lovely, thank you!"),
)


def _steps(task: Task, project: Path) -> list[Step]:
    path = str(project / task.file)
    edit = {"file_path": path, "old_string": "TODO", "new_string": "DONE"}
    return [
        Says(task.request),
        Calls("Edit", edit, f"The file {path} has been updated."),
        *task.trouble,
        Replies(f"Done. The change is in {task.file}."),
        *([Says(task.last_words)] if task.last_words else []),
    ]


def write_past(home: Path, project: Path) -> None:
    (project / "CLAUDE.md").write_text(INSTRUCTIONS, encoding="utf-8")
    for days_ago, task in _PAST.items():
        write_transcript(home, project, _steps(task, project), time.time() - days_ago * DAY, 14)


def write_later(home: Path, project: Path) -> None:
    """They must start after the fix, yet not end in the future, so they take no time."""
    for task in LATER:
        write_transcript(home, project, _steps(task, project), time.time(), 0)

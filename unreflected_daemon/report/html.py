"""The report as one HTML page that loads nothing, and runs no script or style but its own."""

from __future__ import annotations

import base64
import hashlib
import os
from importlib import resources

import jinja2
from markupsafe import Markup

from unreflected_daemon.report import charts, rules, wording
from unreflected_daemon.report.model import Report
from unreflected_daemon.support.text import inert_block


def render_report(report: Report, origin: wording.Origin, *, empty: str | None = None) -> str:
    """`empty` says why there is no history to report on."""
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_template),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["prose"] = _prose
    environment.globals.update(
        report=report,
        origin=origin,
        wording=wording,
        charts=charts,
        rules=rules,
    )
    style, script = _template("page.css"), _template("page.js")
    page = environment.get_template("page.html").render(
        name=os.path.basename(wording.subject(report, origin)),
        empty=empty,
        style=Markup(style),
        script=Markup(script),
        policy=Markup(
            f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)};"
            " img-src data:; base-uri 'none'; form-action 'none'"
        ),
    )
    return inert_block(page) + "\n"


def _template(name: str) -> str:
    return (resources.files("unreflected_daemon.report") / "templates" / name).read_text("utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _prose(line: str) -> Markup:
    return Markup().join(
        Markup("<code>{}</code>").format(piece) if is_code else piece
        for piece, is_code in wording.spans(line)
    )

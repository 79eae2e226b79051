"""`history`, without its printing: choose the sessions, and assess their projects' problems."""

from __future__ import annotations

import functools
import os
import time
from collections.abc import Collection
from typing import NamedTuple

from msgspec.structs import replace

from unreflected_daemon.app import trend
from unreflected_daemon.app.analysis import Analysis
from unreflected_daemon.app.findings import Assessment
from unreflected_daemon.app.offers import Offer
from unreflected_daemon.app.records import Part, Records, Sources
from unreflected_daemon.app.scope import ScopeRequest, check, choose, subject
from unreflected_daemon.app.workspace import load_workspaces, views_of
from unreflected_daemon.fixes.ledger import load_ledger
from unreflected_daemon.problems.ranking import across_projects
from unreflected_daemon.report import overview
from unreflected_daemon.report.model import Dropped, Report
from unreflected_daemon.sessions.library import Summary
from unreflected_daemon.support.errors import Notice

UNREAD_CODES = ("source_format_changed", "source_not_understood")


class Review(NamedTuple):
    report: Report
    offers: list[Offer]  # one for each finding
    summaries: list[Summary]  # all that there are, newest first
    empty: str | None = None  # why there are none


def _short(notice: Notice) -> str:
    """`doctor` gives the whole path, which here would crowd out the cause."""
    return str(notice._replace(path=notice.path and os.path.basename(notice.path)))


def _assess(parts: list[Part], in_scope: Collection[str], assessment: Assessment) -> None:
    """A fault of the machine that several projects met gets one fix, in the user's own folder."""
    shared = across_projects(each for part in parts for each in part.analysis.problems)
    if shared:
        summaries = [each for part in parts for each in part.summaries]
        users = list(load_workspaces(None, (each.agent for each in summaries)))
        observed = sorted((o for p in parts for o in p.analysis.observed), key=lambda o: o.at or 0)
        analysis = Analysis(users[0], observed, shared, views=views_of(summaries, users))
        assessment.add(analysis, None, shared, in_scope)
    told = {problem.name for problem in shared}
    for part in parts:
        own = [problem for problem in part.analysis.problems if problem.name not in told]
        assessment.add(part.analysis, part.project, own, in_scope)


def _about(review: Review, about: str, parts: list[Part]) -> Review:
    report = review.report
    kept = [each for each in review.offers if each.finding and trend.concerns(each.finding, about)]
    findings = tuple(each.finding for each in kept if each.finding)
    reason = f"It is not about `{about}`."
    rest = (Dropped(each.title, reason) for each in report.findings if each not in findings)
    report = replace(
        report,
        findings=findings,
        leads=tuple(each for each in report.leads if trend.concerns(each, about)),
        dropped=(*report.dropped, *rest),
        trend=trend.build_trend(about, [each for part in parts for each in part.sessions]),
    )
    return review._replace(report=report, offers=kept)


def review_parts(
    project: str | None,
    parts: list[Part],
    request: ScopeRequest,
    records: Records,
    sources: Sources = (),
    *,
    every: bool = False,
) -> Review:
    """Problems are found in the whole history, so that ids and cures do not depend on the scope."""
    summaries = sorted(
        (each for part in parts for each in part.summaries),
        key=lambda each: -(each.started_at or each.ended_at or 0),
    )
    by_id = functools.cache(lambda: {each.id: each for part in parts for each in part.sessions})
    chosen, scope = choose(
        request, summaries, time.time(), lambda one, text: trend.mentions(by_id()[one.id], text)
    )
    unread = tuple(_short(notice) for notice in records.warnings if notice.code in UNREAD_CODES)
    review = Review(Report(project=project, scope=scope, unread=unread), [], summaries)
    if in_scope := {summary.id for summary in chosen}:
        assessment = Assessment(
            records, load_ledger(), sources, whole=project is not None, every=every
        )
        records.analyse(parts)
        _assess(parts, in_scope, assessment)
        observed = [o for part in parts for o in part.analysis.observed if o.id in in_scope]
        places, offers = [part.workspace for part in parts], assessment.offers
        records.warn(notice for place in places for notice in place.warnings)
        report = replace(
            review.report,
            findings=tuple(offer.finding for offer in offers if offer.finding),
            leads=assessment.leads,
            dropped=assessment.dropped,
            blind_spots=overview.blind_spots(observed, places),
            primitives=overview.primitive_usage(observed, places),
        )
        review = Review(report, offers, summaries)
    return _about(review, about, parts) if summaries and (about := subject(request)) else review


def _if_a_shelf(folder: str, summaries: list[Summary]) -> list[Notice]:
    """A folder that only holds repositories is no place for their fixes."""
    below = {each.project for each in summaries}
    if not below or not all(each and each.startswith(folder + os.sep) for each in below):
        return []
    message = (
        "its sessions are all of repositories below it, whose agents may never read a fix that is"
        " written here; run this in one of them, or use --all"
    )
    return [Notice("not_a_project", folder, message)]


def review_history(
    project: str | None,
    request: ScopeRequest,
    records: Records,
    sources: Sources = (),
    *,
    every: bool = False,
) -> Review:
    """The report on one project, or with `None` on all. `every` keeps all isolated issues."""
    check(request, time.time())
    history, parts = records.history(project, sources)
    if project and not sources:
        records.warn(_if_a_shelf(project, history.summaries))
    review = review_parts(
        project and parts[0].project, parts, request, records, sources, every=every
    )
    return review if review.summaries else review._replace(empty=history.empty_message())

"""The report as JSON. Keys are spelled out here because they are a contract; the models are not."""

from __future__ import annotations

from unreflected_daemon.agents.changes import Fix
from unreflected_daemon.report.model import Evidence, Finding, Report, Trend
from unreflected_daemon.support.times import iso, iso_or_none

Document = dict[str, object]


def report_document(report: Report) -> Document:
    scope, primitives = report.scope, report.primitives
    return {
        "unread": list(report.unread),
        "project": report.project,
        "scope": {
            "name": scope.name,
            "sessions": scope.sessions,
            "available": scope.available,
            "from": iso_or_none(scope.start),
            "to": iso_or_none(scope.end),
            "reason": scope.reason,
        },
        "findings": [finding_document(finding) for finding in report.findings],
        "leads": [
            {
                "title": each.title,
                "sessions": list(each.sessions),
                "evidence": _evidence(each.evidence),
            }
            for each in report.leads
        ],
        "fixes": [
            {"id": each.id, "verdict": each.verdict.name, "steps_saved": each.steps_saved}
            for each in report.fixes
        ],
        "dropped": [{"title": each.title, "reason": each.reason} for each in report.dropped],
        "blind_spots": list(report.blind_spots),
        "primitives": {
            "used": primitives.used,
            "unused": list(primitives.unused),
            "missing": primitives.missing,
        },
        "trend": _trend(report.trend) if report.trend else None,
    }


def finding_document(finding: Finding) -> Document:
    impact = finding.impact
    return {
        "id": finding.id,
        "kind": finding.kind,
        "author": finding.author,
        "recurring": finding.recurring,
        "title": finding.title,
        "projects": list(finding.projects),
        "sessions": list(finding.sessions),
        "earlier_sessions": finding.earlier_sessions,
        "seen_at": [iso(at) for at in finding.seen_at],
        "evidence": _evidence(finding.evidence),
        "what_happened": finding.what_happened,
        "impact": {
            "steps": impact.steps,
            "seconds": impact.seconds,
            "tokens": impact.tokens,
            "context_tokens": impact.context_tokens,
            "cached_tokens": impact.cached_tokens,
            "rule_tokens": impact.rule_tokens,
            "text": impact.text,
        },
        "root_cause": finding.root_cause,
        "fix": fix_document(finding.fix) if finding.fix else None,
        "no_fix_reason": finding.no_fix_reason,
        "risk": {"level": finding.risk.level, "text": finding.risk.text},
        "adjustment": finding.adjustment,
        "model_note": finding.model_note,
        "model_draft": finding.model_draft,
    }


def _evidence(items: tuple[Evidence, ...]) -> list[Document]:
    return [
        {
            "session": item.session,
            "at": iso_or_none(item.at),
            "source": item.source,
            "line": item.line,
            "quote": item.quote,
            "task": item.task or None,
            "context": item.context or None,
        }
        for item in items
    ]


def fix_document(fix: Fix) -> Document:
    changes = [
        {
            "path": change.path,
            "section": change.section,
            "draft": change.draft,
            "action": change.action,
            "old": change.old,
            "after": change.after,
            "executable": change.executable,
        }
        for change in fix.changes
    ]
    return {"artifact": fix.artifact, "changes": changes, "why": fix.why}


def _trend(trend: Trend) -> Document:
    points = [
        {
            "from": iso(point.start),
            "to": iso(point.end),
            "sessions": point.sessions,
            "mentions": point.mentions,
            "failures": point.failures,
        }
        for point in trend.points
    ]
    return {"about": trend.about, "summary": trend.summary, "points": points}

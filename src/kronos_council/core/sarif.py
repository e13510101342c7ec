"""A scan in SARIF 2.1.0, which code hosts show beside the lines."""

from typing import Any
from urllib.parse import quote

from kronos_council.core.messages import say
from kronos_council.core.verdicts import Finding, InconclusiveVerdict, Use, VerifiedVerdict

_LEVELS = {"absent": "error", "deprecated": "warning", "unknown": "note"}


def sarif(
    verdict: VerifiedVerdict | InconclusiveVerdict, language: str, version: str
) -> dict[str, Any]:
    rules = {_rule(found): {"text": _headline(found, language)} for found in verdict.findings}
    driver = {
        "name": "kronos",
        "version": version,
        "rules": [{"id": rule, "shortDescription": text} for rule, text in rules.items()],
    }
    notes = [{"message": {"text": text}} for text in (verdict.rationale, *verdict.notices)]
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notes}],
        "results": [_result(f, use, language) for f in verdict.findings for use in f.uses],
    }
    return {"version": "2.1.0", "runs": [run]}


def _rule(finding: Finding) -> str:
    return f"{finding.status}/{finding.meaning}"


def _headline(finding: Finding, language: str) -> str:
    status = (
        "scan.likely_lead" if finding.status == "unknown" else f"labels.status_{finding.status}"
    )
    return f"{finding.meaning}: {say(status, language)}"


def _result(finding: Finding, use: Use, language: str) -> dict[str, Any]:
    source = finding.evidence[0]
    text = f"{_headline(finding, language)} ({source.package} {source.version}). {finding.reason}"
    if finding.replacement:
        text += f" {say('labels.replacement', language)}: {finding.replacement}"
    if use.cell:  # a cell's line is no line of the notebook's file
        text += f" ({use.words(language)})"
    uri = quote(use.file, safe="/")
    place = {
        "artifactLocation": {"uri": f"file://{uri}" if uri.startswith("/") else uri},
        "region": {"startLine": 1 if use.cell else use.line},
    }
    return {
        "ruleId": _rule(finding),
        "level": _LEVELS[finding.status],
        # Brackets would be read as a link.
        "message": {"text": text.replace("[", "\\[").replace("]", "\\]")},
        "locations": [{"physicalLocation": place}],
    }

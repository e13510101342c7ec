"""The three kinds of verdict. They are separate types so that one cannot pass for another."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from kronos_council.core.frozen import Frozen
from kronos_council.core.messages import say

Status = Literal["current", "deprecated", "absent", "unknown"]
GRAVEST_FIRST: tuple[Status, ...] = ("absent", "deprecated", "unknown", "current")
Decision = Literal["yes", "no", "conditional"]
Severity = Literal["blocker", "major", "minor"]


class Usage(Frozen):
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = 0.0
    """None when a model has no known price."""
    estimated: bool = False
    """Some of the tokens were counted by us, because the provider reported none."""
    seconds: float = 0.0


class Evidence(Frozen):
    """One place in one published archive, named fully enough for anyone to re-read it."""

    package: str
    version: str
    released: date | None
    """None when the index gives no date, or the user named a wheel file."""
    archive: str
    sha256: str
    file: str | None = None
    line: int | None = None
    excerpt: str = ""


class Use(Frozen):
    """One place in the user's own code."""

    file: str
    line: int
    cell: int | None = None
    """In a notebook, the cell (the first is 1) within which `line` counts."""

    def words(self, language: str) -> str:
        if self.cell is None:
            return f"{self.file}:{self.line}"
        return say("check.cell", language, file=self.file, cell=self.cell, line=self.line)


class ReadRelease(Frozen):
    """What one release says of a name."""

    version: str
    released: date | None
    status: Status
    exists: bool | None
    reason: str
    evidence: tuple[Evidence, ...]


class Change(Frozen):
    """It came after one release that was read, and by another."""

    after: str | None
    """None if no earlier release was found without the change."""
    by: str
    exact: bool
    """No stable release lies between the two."""


class History(Frozen):
    """It speaks only of the releases that were read."""

    summary: str
    deprecated: Change | None
    removed: Change | None
    releases: tuple[ReadRelease, ...]
    """Oldest first."""
    published: int
    """How many stable releases there are, read or not."""


class Finding(Frozen):
    """What the source says of one spelling. It is verified unless its status is `unknown`."""

    type: Literal["finding"] = "finding"
    spelling: str
    """As typed."""
    meaning: str
    """The full name that the spelling was taken to mean."""
    status: Status
    exists: bool | None = None
    """Whether the name is there, which the source may prove even when the status is `unknown`."""
    reason: str
    evidence: tuple[Evidence, ...]
    replacement: str | None = None
    since: str | None = None
    removed_in: str | None = None
    """The first release that lacks it, where the releases that were read prove that."""
    candidates: tuple[str, ...] = ()
    """What an ambiguous spelling could mean."""
    uses: tuple[Use, ...] = ()
    """Where scanned code uses it."""
    history: History | None = None

    @property
    def is_refused_call(self) -> bool:
        """The name is there, and only this way of calling it fails."""
        return self.status == "absent" and bool(self.exists)


class Claim(Frozen):
    """A seat's claim in a case, and what the rule made of it."""

    seat: str
    value: str
    outcome: Literal["upheld", "overridden", "dropped"]
    reason: str
    evidence: tuple[Evidence, ...]


class Quote(Frozen):
    """Words that code found, as they stand, in a turn or in an attachment."""

    text: str
    seat: str | None = None
    round: int | None = None
    attachment: str | None = None
    line: int | None = None
    """Where they begin in the attachment's text, from 1."""
    page: int | None = Field(default=None, exclude_if=lambda page: page is None)
    """In a PDF, the page on which they begin, from 1."""

    def place(self, language: str) -> str:
        """Where a reader of the file finds them. A PDF's lines are only those of its text."""
        if self.page:
            return say("labels.in_pdf", language, file=self.attachment, page=self.page)
        return f"{self.attachment}" + f":{self.line}" * bool(self.line)


class Option(Frozen):
    """One of the options of a choice."""

    name: str
    text: str
    """What speaks for it, and what against."""
    chosen: bool = False


class Concern(Frozen):
    """A defect that the chair sees in what it was asked to review."""

    severity: Severity
    text: str
    fix: str = ""
    """Markdown."""
    quote: Quote | None = None
    """Its place, if the chair's quote was found in a file."""


class UnverifiedVerdict(Frozen):
    """⚡ A model's ruling."""

    type: Literal["verdict"] = "verdict"
    label: Literal["unverified"] = "unverified"
    verified: Literal[False] = False
    ruling: str
    rationale: str
    answer: str = ""
    """What to do, with steps or code, in Markdown."""
    flagged: tuple[Finding, ...] = ()
    """What the code in the answer uses that the named packages deprecate or lack."""
    decision: Decision | None = None
    """None unless the topic can be answered by a yes or a no."""
    options: tuple[Option, ...] = ()
    concerns: tuple[Concern, ...] = ()
    """The gravest first."""
    reviewed: bool = False
    """The chair looked for concerns, so having none means that it found none."""
    questions: tuple[str, ...] = ()
    """The unknown facts that would change the ruling."""
    steady: bool | None = None
    """Whether a second reading, in the opposite order, agreed. None if it was not tested."""
    side: str | None
    """The id of the seat that prevailed, if one did."""
    compromise: bool = False
    conditions: tuple[str, ...] = ()
    dissent: str = ""
    quotes: tuple[Quote, ...] = ()
    dropped_quotes: int = 0
    """How many quotes the chair gave that nobody said."""
    changed: bool | None = None
    """In a follow-up, whether the chair says that the earlier ruling changes."""
    missing: tuple[str, ...] = ()
    """Ids of the seats that lost a turn to a failure."""
    models: dict[str, str]
    """The model behind each seat and the chair, by id."""
    usage: Usage


class Coverage(Frozen):
    """What a scan checked, and what it could not."""

    files: int
    releases: tuple[str, ...]
    uses: int
    unsettled: int
    """Of those uses, the ones that the source proves neither to be there nor to be broken."""
    unsettled_names: dict[str, str]
    """What they use, each with the first place that does."""
    unread: tuple[str, ...]
    """Files that are not Python, in whole or in part."""
    undeclared: tuple[str, ...]
    """Imported modules that no declared or named package is known to ship."""
    unavailable: tuple[str, ...]
    """Declared packages whose release could not be had."""


class _FromSources(Frozen):
    type: Literal["verdict"] = "verdict"
    ruling: str
    rationale: str
    findings: tuple[Finding, ...] = ()
    living: tuple[str, ...] = ()
    """The spellings found current, as typed."""
    notices: tuple[str, ...] = ()
    """What qualifies the answer, such as an index that could not be reached."""
    coverage: Coverage | None = None
    """Only a scan has one."""
    usage: Usage = Field(default_factory=Usage)


class VerifiedVerdict(_FromSources):
    """✅ Computed from published sources by a fixed rule. Only `evidence` computes one."""

    label: Literal["verified"] = "verified"
    verified: Literal[True] = True
    claims: tuple[Claim, ...] = ()
    read_on: date | None = None
    """For a case, the day its evidence was read."""
    overrode_majority: bool = False
    consensus: bool = False


class InconclusiveVerdict(_FromSources):
    """❔ The sources did not settle every spelling. No model was asked."""

    label: Literal["inconclusive"] = "inconclusive"
    verified: Literal[False] = False


Verdict = Annotated[
    UnverifiedVerdict | VerifiedVerdict | InconclusiveVerdict, Field(discriminator="label")
]

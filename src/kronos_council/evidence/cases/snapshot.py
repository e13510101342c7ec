"""What an evidence file holds: only what was read, and when."""

from datetime import date
from pathlib import Path

from pydantic import ConfigDict, Field, ValidationError

from kronos_council.core.errors import BadInput, os_cause
from kronos_council.core.files import user_path
from kronos_council.core.frozen import Frozen
from kronos_council.core.messages import Message
from kronos_council.core.verdicts import Evidence, Finding, Status
from kronos_council.evidence.cases.case import CaseClaim


class Checked(Frozen):
    """The checker's finding for a spelling, with its reason in each language."""

    meaning: str
    status: Status
    exists: bool | None = None
    reason: dict[str, str]
    replacement: str | None = None
    since: str | None = None


class Reading(Frozen):
    """One look into one release. With no `places`, nothing was found there."""

    release: Evidence
    places: tuple[Evidence, ...] = ()
    checked: Checked | None = None

    @property
    def name(self) -> str:
        return f"{self.release.package} {self.release.version}"

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        return self.places or (self.release,)

    def finding(self, spelling: str, language: str) -> Finding | None:
        if self.checked is None:
            return None
        fields = self.checked.model_dump() | {"reason": self.checked.reason[language]}
        return Finding.model_validate(fields | {"spelling": spelling, "evidence": self.evidence})


class Snapshot(Frozen):
    model_config = ConfigDict(extra="forbid")

    read_on: date | None = None
    readings: dict[str, Reading] = Field(default_factory=dict)
    """By `asked`, so a claim that was edited since finds no reading, rather than a wrong one."""

    def cited(self, claim: CaseClaim) -> Reading | None:
        return self.readings.get(asked(claim, claim.version))

    def newest(self, claim: CaseClaim) -> Reading | None:
        return self.readings.get(asked(claim, None))


def asked(claim: CaseClaim, version: str | None) -> str:
    return f"{claim.package} {version or 'newest'}: {claim.place}"


def load_snapshot(folder: Path, case_id: str) -> Snapshot:
    """A case that was never read has empty evidence, and so no verified verdict."""
    path = _path(folder, case_id)
    return Snapshot.model_validate_json(path.read_bytes()) if path.exists() else Snapshot()


def save_snapshot(snapshot: Snapshot, folder: Path, case_id: str) -> None:
    path = _path(user_path(folder), case_id)
    text = snapshot.model_dump_json(indent=2, exclude_defaults=True) + "\n"
    try:
        load_snapshot(path.parent, case_id)  # only an evidence file may be replaced
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
    except ValidationError:
        raise BadInput(Message("cases.not_a_snapshot", file=path)) from None
    except OSError as error:
        raise BadInput(Message("cases.unwritable", file=path, cause=os_cause(error))) from None


def _path(folder: Path, case_id: str) -> Path:
    return folder / f"{case_id}.json"

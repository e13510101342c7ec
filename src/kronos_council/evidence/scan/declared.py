"""The packages that a project declares, in its lock files, requirements and build settings."""

import json
import posixpath
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

from kronos_council.core.errors import BadInput
from kronos_council.core.messages import Message
from kronos_council.core.text import one_line
from kronos_council.evidence.package_names import NAME, PYTHON, canonical, name_in
from kronos_council.evidence.scan.scripts import inline_metadata, setup_metadata

Declared = dict[str, str | None]
"""The versions allowed of each. None is one that comes from no index, and is never looked up."""
_Entries = Iterator[tuple[str, str | None]]

_LOCK = re.compile(r"(?:uv|poetry|pdm|pipfile)\.lock|pylock(?:\.[^.]+)?\.toml")
_REQUIREMENTS = re.compile(r"(?:.*[-_.])?requirements(?:[-_.].*)?\.(?:txt|in)|requirements/.*\.txt")
_OTHERS = ("pyproject.toml", "setup.cfg", "setup.py", "pipfile", ".python-version")
_REQUIREMENT = re.compile(
    rf"({NAME.pattern})\s*(?:\[[^\]]*\])?\s*\(?([<>=!~][^;()]*|@.*|)\)?\s*(?:;.*)?", NAME.flags
)
_INCLUDE = re.compile(r"(?:-r|--requirement|(-c|--constraint))[ =]*(\S+)")
_NOT_AN_INDEX = {"git", "vcs", "path", "directory", "editable", "virtual", "url", "file", "archive"}


def is_manifest(name: str) -> bool:
    """`name` is a file's own, or `requirements/` and its own."""
    name = name.lower()
    return bool(_LOCK.fullmatch(name) or _REQUIREMENTS.fullmatch(name) or name in _OTHERS)


def declared_in(manifests: Iterable[str], read: Callable[[str], str]) -> Declared:
    """A lock file outranks a pin, and a pin a range. Of equals, the earlier manifest wins."""
    ranked: dict[str, tuple[int, str | None]] = {}
    for path in manifests:
        is_lock = bool(_LOCK.fullmatch(posixpath.basename(path).lower()))
        try:
            entries = list(_entries(path, read))
        except (ValueError, TypeError, AttributeError, KeyError, RecursionError) as error:
            cause = one_line(str(error))[:200]
            file = one_line("/".join(path.split("/")[-2:]))
            raise BadInput(Message("scan.bad_manifest", file=file, cause=cause)) from None
        for name, allowed in entries:
            rank = 4 if allowed is None else 3 if is_lock else _exactness(allowed)
            if rank > ranked.get(name := canonical(name), (-1,))[0]:
                ranked[name] = rank, allowed
    return {name: allowed for name, (_, allowed) in ranked.items()}


def _exactness(allowed: str) -> int:
    return bool(allowed) + (allowed.startswith("==") and "*" not in allowed)


def _entries(path: str, read: Callable[[str], str]) -> _Entries:
    name, text = posixpath.basename(path).lower(), read(path)
    if name == ".python-version":
        yield from ((PYTHON, f"=={version}") for version in re.findall(r"\b3\.\d+", text)[:1])
    elif name == "pipfile.lock":
        lock = json.loads(text)
        yield from _pipenv(lock, ("default", "develop"))
    elif name == "pipfile":
        yield from _pipenv(tomllib.loads(text), ("packages", "dev-packages"))
    elif name == "pyproject.toml":
        yield from _pyproject(tomllib.loads(text))
    elif name == "setup.py":
        yield from _pyproject({"project": setup_metadata(text)})
    elif name.endswith(".py"):
        table = inline_metadata(text)
        yield from _pyproject({**table, "project": table})
    elif name == "setup.cfg":
        listed = re.findall(
            r"(?m)^install_requires\s*=(.*(?:\n[ \t]+.*)*)", "\n".join(text.splitlines())
        )
        yield from _requirements("\n".join(listed).split("\n"))
    elif _LOCK.fullmatch(name):
        yield from _locked(tomllib.loads(text))
    else:
        yield from _requirements_file(path, read, set())


def _locked(lock: dict[str, Any]) -> _Entries:
    """One that is locked for several Pythons is listed oldest first."""
    for package in reversed(lock.get("package") or lock.get("packages") or []):
        source = package.get("source", {})
        origins = {*package, source["type"]} if "type" in source else {*package, *source}
        is_indexed = "version" in package and _NOT_AN_INDEX.isdisjoint(origins)
        yield package["name"], _allowed(f"=={package['version']}") if is_indexed else None


def _pipenv(table: dict[str, Any], sections: Iterable[str]) -> _Entries:
    for section in sections:
        yield from ((name, _from_table(entry)) for name, entry in table.get(section, {}).items())


def _pyproject(table: dict[str, Any]) -> _Entries:
    project, tool = table.get("project", {}), table.get("tool", {})
    poetry, uv = tool.get("poetry", {}), tool.get("uv", {})
    yield from ((name, None) for name in (project.get("name"), poetry.get("name")) if name)
    for name, source in uv.get("sources", {}).items():
        if isinstance(source, dict) and "index" not in source:
            yield name, None
    if allowed := project.get("requires-python"):
        yield PYTHON, _allowed(allowed)
    for group in (
        project.get("dependencies", []),
        *project.get("optional-dependencies", {}).values(),
        *table.get("dependency-groups", {}).values(),
        uv.get("dev-dependencies", []),
    ):
        yield from _requirements(line for line in group if isinstance(line, str))
    for group in (poetry, *poetry.get("group", {}).values()):
        for name, entry in (
            group.get("dev-dependencies", {}) | group.get("dependencies", {})
        ).items():
            yield name, _from_table(entry)


def _from_table(entry: Any) -> str | None:
    """As Poetry and Pipenv write a requirement. Of alternatives, the last is the newest."""
    entry = entry[-1] if isinstance(entry, list) and entry else entry
    if isinstance(entry, dict) and not _NOT_AN_INDEX.isdisjoint(entry):
        return None
    written = entry.get("version", "") if isinstance(entry, dict) else entry
    parts = re.findall(r"([<>=!~^]*)\s*(\d[\w.*+!]*)", written.rpartition("|")[2])
    return _allowed(",".join(_from_poetry(sign, version) for sign, version in parts))


def _from_poetry(sign: str, version: str) -> str:
    if sign not in ("^", "~"):
        return f"{'==' if sign in ('', '=') else sign}{version}"
    numbers = re.findall(r"\d+", version)[:3]
    fixed = next((at + 1 for at, number in enumerate(numbers) if int(number)), len(numbers))
    return f">={version},=={'.'.join(numbers[: fixed if sign == '^' else 2])}.*"


def _requirements_file(path: str, read: Callable[[str], str], seen: set[str]) -> _Entries:
    if path in seen:
        return
    seen.add(path)
    lines = read(path).replace("\r\n", "\n").replace("\\\n", " ").splitlines()
    yield from _requirements(lines)
    for include in filter(None, (_INCLUDE.match(line.strip()) for line in lines)):
        other = posixpath.normpath(posixpath.join(posixpath.dirname(path), include[2]))
        yield from _requirements_file(other, read, seen)


def _requirements(lines: Iterable[str]) -> _Entries:
    """Of the lines that markers choose between, those for this Python and platform count."""
    by_name: dict[str, list[str]] = {}
    for line in lines:
        by_name.setdefault(name_in(line), []).append(line)
    chosen = ((same[1:] and [*filter(_applies, same)]) or same for same in by_name.values())
    for line in chain.from_iterable(chosen):
        if egg := re.search(rf"[#&]egg=({NAME.pattern})", line, NAME.flags):
            yield egg[1], None
        elif match := _REQUIREMENT.fullmatch(re.split(r"(?:^|\s)(?:#|--)", line)[0].strip()):
            is_file = match[1].endswith((".whl", ".tar.gz", ".zip"))
            yield match[1], None if is_file or match[2].startswith("@") else _allowed(match[2])


def _applies(line: str) -> bool:
    if not (marker := re.match(r"[^#;]*;(.*?)(?:\s(?:#|--)|$)", line)):
        return True
    from packaging.markers import Marker

    with suppress(ValueError, KeyError):
        return Marker(marker[1]).evaluate()
    return True


def _allowed(specifier: str) -> str:
    """A local build, such as `+cpu`, has the source of its public version."""
    return re.sub(r"\s|\+[\w.]+", "", specifier)

"""Which indexes the user's own installers would ask, from the settings of pip and uv."""

import os
import re
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from kronos_council.core.errors import BadSetting
from kronos_council.core.messages import Message
from kronos_council.core.text import one_line
from kronos_council.evidence.package_names import canonical

_WEB_ADDRESS = re.compile(
    r"https?://([^/?#\s\[\]]*@)?([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?(/[^@?#\s]*)?"
)


class Index(NamedTuple):
    url: str
    """An http, https or file URL. Empty for Python's default index."""
    flat: bool = False
    """One page or folder holds every package's files, as with --find-links."""


class IndexSettings(NamedTuple):
    tiers: list[list[Index]]
    """The first tier that has a package supplies it; a tier's indexes are pooled."""
    reserved: dict[str, Index]
    """Packages that come from one index only."""
    certificates: str = ""
    proxy: str = ""


def index_settings(index_url: str | None, project: Path) -> IndexSettings:
    """An `index_url` replaces every index that pip and uv name."""
    pip = _pip_settings()
    network = pip.get("cert", ""), pip.get("proxy", "")
    if index_url and index_url.strip():
        return IndexSettings([[_index(index_url)]], {}, *network)
    uv = list(_uv_settings(project))
    entries = [entry for table in uv for entry in _uv_indexes(table)]
    usual = [entry for entry in entries if not entry.get("explicit")]
    first = [entry["index"] for entry in usual if not entry.get("default")]
    defaults = [_index(url) for url in [_variable("PIP_INDEX_URL")] if url]
    defaults += [entry["index"] for entry in usual if entry.get("default")]
    defaults.append(_index(pip["index-url"]) if pip.get("index-url") else Index(""))
    pooled = [defaults[0], *map(_index, pip.get("extra-index-url", "").split())]
    if _is_on(pip.get("no-index")) or any(table.get("no-index") for table in uv):
        first, pooled = [], []
    links = [_index(url, flat=True) for url in pip.get("find-links", "").split()]
    links += [_index(url, t["folder"], flat=True) for t in uv for url in t.get("find-links", ())]
    strategy = next((table["index-strategy"] for table in uv if "index-strategy" in table), "")
    tiers = [*([index] for index in first), pooled + links]
    if strategy.startswith("unsafe"):
        tiers = [first + pooled + links]
    named = {entry.get("name"): entry["index"] for entry in reversed(entries)}
    reserved = {
        canonical(package): named[source["index"]]
        for table in uv
        for package, sources in table.get("sources", {}).items()
        for source in (sources[::-1] if isinstance(sources, list) else [sources])
        if "index" in source and source["index"] in named
    }
    return IndexSettings([list(dict.fromkeys(tier)) for tier in tiers], reserved, *network)


def without_credentials(url: str) -> str:
    # Up to the last @ before the host: a careless password may hold an @ or a slash itself.
    return url if url.startswith("file:") else re.sub(r"(?s)^(\w+://)?.*@", r"\1", url)


def _index(typed: str, folder: Path | None = None, *, flat: bool = False) -> Index:
    url = re.sub(r"^[\w-]+=(?=http|file:)", "", typed.strip())  # uv lets an index have a name
    if url.startswith("file:") or (url.isprintable() and _WEB_ADDRESS.fullmatch(url)):
        return Index(url if flat else url.rstrip("/"), flat)
    path = (folder or Path()) / os.path.expanduser(url)  # noqa: PTH111
    if "://" not in url and (flat or os.path.isdir(path)):  # noqa: PTH112
        return Index(path.absolute().as_uri(), flat)
    raise BadSetting(Message("downloads.bad_url", url=one_line(without_credentials(url))))


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _is_on(value: str | None) -> bool:
    return (value or "").lower() in ("1", "true", "yes", "on")


def _pip_settings() -> dict[str, str]:
    settings: dict[str, str] = {}
    if files := [path for path in _pip_files() if os.path.isfile(path)]:  # noqa: PTH113
        import configparser

        parser = configparser.RawConfigParser()
        parser.optionxform = lambda key: key.lower().replace("_", "-").lstrip("-")  # type: ignore[method-assign,assignment]
        for path in files:
            try:
                parser.read(path, "utf-8-sig")
            except (configparser.Error, UnicodeError):
                raise BadSetting(Message("downloads.bad_settings", file=path)) from None
        for section in filter(parser.has_section, ("global", "install")):
            settings |= parser[section]
    for key in ("index-url", "extra-index-url", "find-links", "no-index", "cert", "proxy"):
        if value := _variable("PIP_" + key.upper().replace("-", "_")):
            settings[key] = value
    return settings


def _pip_files() -> list[Path]:
    """In pip's order: a later file overrides an earlier one."""
    chosen = _variable("PIP_CONFIG_FILE")
    if chosen == os.devnull:
        return []
    name, home = "pip.ini" if os.name == "nt" else "pip.conf", _home()
    system, user = _settings_folders()
    if sys.platform == "darwin":
        system.append(Path("/Library/Application Support"))
        user.append(home / "Library/Application Support")
    folders = [folder / "pip" for folder in system] + [Path("/etc")]
    if not os.path.exists(chosen):  # noqa: PTH110
        folders += [home / ("pip" if os.name == "nt" else ".pip"), *(f / "pip" for f in user)]
    folders.append(Path(_variable("VIRTUAL_ENV") or sys.prefix))
    return [folder / name for folder in folders] + [Path(chosen)] * bool(chosen)


def _home() -> Path:
    return Path(os.path.expanduser("~"))  # noqa: PTH111


def _settings_folders() -> tuple[list[Path], list[Path]]:
    """The system's and the user's."""
    if os.name == "nt":
        return [Path(_variable("PROGRAMDATA"))], [Path(_variable("APPDATA"))]
    system = (_variable("XDG_CONFIG_DIRS") or "/etc/xdg").split(os.pathsep)
    return list(map(Path, system)), [Path(_variable("XDG_CONFIG_HOME") or _home() / ".config")]


def _uv_settings(project: Path) -> Iterator[dict[str, Any]]:
    """uv's settings as tables, the weightiest first, each with the `folder` of its file."""
    named = (re.fullmatch(r"(?:([\w-]+)=)?(.+)", text) for text in _variable("UV_INDEX").split())
    variables = {
        "index": [{"name": match[1], "url": match[2]} for match in named if match],
        "index-url": _variable("UV_DEFAULT_INDEX") or _variable("UV_INDEX_URL"),
        "extra-index-url": _variable("UV_EXTRA_INDEX_URL").split(),
        "find-links": list(filter(None, _variable("UV_FIND_LINKS").split(","))),
        "index-strategy": _variable("UV_INDEX_STRATEGY"),
    }
    yield {key: value for key, value in variables.items() if value} | {"folder": Path()}
    if chosen := _variable("UV_CONFIG_FILE"):
        yield from _uv_file(Path(chosen))
    elif not _is_on(_variable("UV_NO_CONFIG")):
        project = project.absolute()
        for folder in (project, *project.parents):  # a workspace's root may lie above
            yield from _uv_file(folder / "uv.toml") + _uv_file(folder / "pyproject.toml")
        system, user = _settings_folders()
        for folder in (*user, *system, Path("/etc")):
            yield from _uv_file(folder / "uv" / "uv.toml")


def _uv_file(path: Path) -> list[dict[str, Any]]:
    try:
        text = path.read_text("utf-8-sig", "replace")
    except OSError:
        return []
    in_project = path.name == "pyproject.toml"
    if in_project and not re.search(r"tool\.uv\b", text):
        return []
    try:
        table = tomllib.loads(text)
        table = table.get("tool", {}).get("uv", {}) if in_project else table
        tables = [part | {"folder": path.parent} for part in (table.get("pip", {}), table)]
        if all(map(_is_well_formed, tables)):
            return tables
    except (ValueError, TypeError, AttributeError, KeyError, RecursionError):
        pass
    # Going on without it could send a private package's name to the public index.
    raise BadSetting(Message("downloads.bad_settings", file=path))


def _is_well_formed(table: dict[str, Any]) -> bool:
    lists = [table.get(key, []) for key in ("extra-index-url", "find-links")]
    texts = [table.get("index-url", ""), table.get("index-strategy", "")]
    texts += [
        text for entry in table.get("index", ()) for text in (entry["url"], entry.get("name", ""))
    ]
    for sources in table.get("sources", {}).values():
        texts += [s.get("index", "") for s in (sources if isinstance(sources, list) else [sources])]
    return all(isinstance(one, list) for one in lists) and all(
        isinstance(text, str) for text in texts + lists[0] + lists[1]
    )


def _uv_indexes(table: dict[str, Any]) -> Iterator[dict[str, Any]]:
    entries = [*table.get("index", ()), *({"url": url} for url in table.get("extra-index-url", ()))]
    if "index-url" in table:
        entries.append({"url": table["index-url"], "default": True})
    for entry in entries:
        index = _index(entry["url"], table["folder"], flat=entry.get("format") == "flat")
        prefix = "UV_INDEX_" + re.sub(r"\W", "_", entry.get("name") or "").upper()
        user, password = _variable(f"{prefix}_USERNAME"), _variable(f"{prefix}_PASSWORD")
        if (user or password) and "@" not in index.url and index.url.startswith("http"):
            from urllib.parse import quote

            login = f"//{quote(user, safe='')}:{quote(password, safe='')}@"
            index = index._replace(url=index.url.replace("//", login, 1))
        yield entry | {"index": index}

"""The indexes that pip's and uv's settings name are the ones asked."""

import base64

import pytest

from kronos_council.core.errors import BadSetting, NotFound
from kronos_council.evidence.releases import Releases
from tests.evidence.wheelhouse import Wheelhouse, build_wheel

FILES = {"demo/__init__.py": "x = 1"}


@pytest.fixture
def private(wheelhouse, tmp_path, monkeypatch):
    """An index with demo 1.0. `wheelhouse` stands for the public one, and has a demo 9.0."""
    house = Wheelhouse()
    house.publish(FILES)
    wheelhouse.publish(FILES, version="9.0")
    for name in ("PIP_INDEX_URL", "PIP_CONFIG_FILE", "UV_NO_CONFIG"):
        monkeypatch.delenv(name)
    for name in ("HOME", "XDG_CONFIG_HOME", "VIRTUAL_ENV"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_DIRS", str(tmp_path / "system"))
    write(tmp_path / "system/pip/pip.conf", f"[global]\nindex-url = {wheelhouse.url}")
    (tmp_path / "project/inner").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "project/inner")
    yield house
    house.close()


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8-sig", newline="\r\n")


@pytest.mark.parametrize(
    ("place", "text"),
    [
        ("PIP_INDEX_URL", " $url/ "),
        ("UV_DEFAULT_INDEX", "ours=$url"),
        ("UV_INDEX_URL", "$url"),
        ("UV_INDEX", "ours=$url"),
        ("UV_EXTRA_INDEX_URL", "$url"),
        ("pip/pip.conf", "[global]\nindex-url = $url\nextra-index-url = file:///no/such/folder"),
        (".pip/pip.conf", "[install]\nIndex_URL: $url"),
        ("pip.conf", "[global]\nindex-url=$url"),
        ("uv/uv.toml", '[[index]]\nurl = "$url"\ndefault = true'),
        ("project/uv.toml", '[pip]\nindex-url = "$url"'),
        ("project/pyproject.toml", '[[tool.uv.index]]\nurl = "$url"'),
        (
            "project/pyproject.toml",
            '[tool.uv]\nsources.Demo = { index = "ours" }\n'
            'index = [{ name = "ours", url = "$url", explicit = true }]',
        ),
    ],
)
def test_a_private_name_never_reaches_the_public_index(
    private, wheelhouse, tmp_path, monkeypatch, place, text
):
    text = text.replace("$url", private.url)
    if place.isupper():
        monkeypatch.setenv(place, text)
    else:
        write(tmp_path / place, text)
    assert Releases().open("demo").version == "1.0"
    assert wheelhouse.requests == []


def test_a_later_index_supplies_what_the_first_lacks(private, wheelhouse, monkeypatch):
    monkeypatch.setenv("UV_INDEX", private.url)
    wheelhouse.publish(FILES, name="other")
    assert Releases().open("other").package == "other"
    with pytest.raises(NotFound):
        Releases().open("demo", "9.0")
    assert Releases(wheelhouse.url).open("demo").version == "9.0"


def test_pip_pools_its_indexes_and_folders(private, wheelhouse, tmp_path, monkeypatch):
    (tmp_path / "demo-2.0-py3-none-any.whl").write_bytes(build_wheel(FILES, version="2.0"))
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", private.url)
    monkeypatch.setenv("PIP_FIND_LINKS", f"{tmp_path} /no/such/folder")
    assert [release.version for release in Releases().listed("demo")] == ["9.0", "2.0", "1.0"]
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    assert Releases().open("demo").version == "2.0"


def test_uv_credentials_come_from_the_index_name(private, monkeypatch):
    private.authorization = "Basic " + base64.b64encode(b"me:p@ss/word").decode()
    monkeypatch.setenv("UV_INDEX", f"our-own={private.url}")
    monkeypatch.setenv("UV_INDEX_OUR_OWN_USERNAME", "me")
    monkeypatch.setenv("UV_INDEX_OUR_OWN_PASSWORD", "p@ss/word")
    assert Releases().open("demo").version == "1.0"


@pytest.mark.parametrize(
    ("place", "text"),
    [("pip/pip.conf", "index-url = x"), ("uv/uv.toml", "[[index]"), ("uv/uv.toml", "index = 3")],
)
def test_broken_settings_are_named_and_nothing_is_asked(private, wheelhouse, tmp_path, place, text):
    write(tmp_path / place, text)
    with pytest.raises(BadSetting, match=place):
        Releases().open("demo")
    assert wheelhouse.requests == []

"""A real browser in front of the real server."""

import subprocess
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.debates import talkative
from tests.web.harness import BROWSER_FLAGS, Visit, need, serving

AXE = "axe-core@4.14.1"


# Playwright keeps an event loop running in this thread, where pytest-asyncio could start none.
# So it lives no longer than this package's tests.
@pytest.fixture(scope="package")
def browser():
    chromium = need("chromium")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=BROWSER_FLAGS)


@pytest.fixture(scope="session")
def axe(tmp_path_factory):
    folder = tmp_path_factory.mktemp("axe")
    options = [
        "--prefix",
        folder,
        "--no-audit",
        "--no-fund",
        "--ignore-scripts",
        "--prefer-offline",
    ]
    subprocess.run([need("npm"), "install", *options, AXE], check=True, capture_output=True)
    return (folder / "node_modules" / "axe-core" / "axe.min.js").read_text("utf-8")


@pytest.fixture
def serve():
    """`serve(model, **settings)` starts a server. By default its seats say numbered points."""
    with ExitStack() as stack:
        yield lambda model=None, **settings: stack.enter_context(
            serving(model or talkative(), **{"rounds": 2} | settings)
        )


@pytest.fixture
def visit(browser, serve):  # It depends on `serve` so that the pages close before the servers.
    """`visit(server, path)` opens the page as a new visitor. Its clock moves only when told."""
    visits = []

    def open_page(server, path="/", **options):
        visits.append(Visit(browser, server.url, **options))
        return visits[-1].go(path)

    yield open_page
    for one in visits:
        one.page.context.close()
    assert [fault for one in visits for fault in one.faults] == []

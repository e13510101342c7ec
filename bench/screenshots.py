"""A contact sheet for each state of the page: three screens, two languages, day and night.

python bench/screenshots.py FOLDER [STATE]...
"""

import os
import shutil
import sys
from base64 import b64encode
from collections import defaultdict
from contextlib import ExitStack, closing
from pathlib import Path

from playwright.sync_api import expect, sync_playwright
from rig import ROOT, own_environment

sys.path.insert(0, str(ROOT))

from tests.evidence.wheelhouse import Wheelhouse
from tests.web.harness import BROWSER_FLAGS, SCREENS, Visit, serving
from tests.web.tour import SCRIPTS, tour

# From the top of the page, scroll only as far as the part needs.
REVEAL = """(part) => {
  if (!part.closest("dialog")) scrollTo(0, 0);
  part.scrollIntoView({block: "nearest"});
}"""


def shots_of(tab, part):
    for scheme in ("light", "dark"):
        tab.page.emulate_media(color_scheme=scheme)
        for screen in SCREENS:
            tab.page.set_viewport_size(screen)
            tab(part).first.evaluate(REVEAL)
            yield tab.page.screenshot()
    tab.page.set_viewport_size(SCREENS[0])


def walk(browser, language):
    with ExitStack() as stack:
        os.environ["XDG_CACHE_HOME"] = str(stack.enter_context(own_environment()))
        index = stack.enter_context(closing(Wheelhouse()))

        def serve(model, **settings):
            return stack.enter_context(serving(model, rounds=2, daily_debates=300, **settings))

        def visit(server):
            tab = Visit(browser, server.url, SCREENS[0], language)
            stack.callback(tab.page.context.close)
            return tab.go("/")

        yield from tour(serve, visit, index, language)


def main(folder, *wanted):
    sheets = defaultdict(list)
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        chromium = shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium, args=BROWSER_FLAGS)
        for language in SCRIPTS:
            for name, tab, part in walk(browser, language):
                if name in wanted or not wanted:
                    sheets[name] += shots_of(tab, part)
        width = sum(screen["width"] + 8 for screen in SCREENS) + 16
        page = browser.new_page(viewport={"width": width, "height": 100})
        for name, shots in sheets.items():
            images = (f"<img src='data:image/png;base64,{b64encode(s).decode()}'>" for s in shots)
            style = "<style>body{background:gray} img{margin:4px; vertical-align:top}</style>"
            page.set_content(style + "".join(images))
            page.screenshot(path=Path(folder, f"{name}.png"), full_page=True)
            print(Path(folder, f"{name}.png"))


if __name__ == "__main__":
    main(*sys.argv[1:])

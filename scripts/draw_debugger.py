"""Remakes the pictures in docs/debugger.md. Run it from the repository's root.

It needs the `test` extra, and `chromium` on the PATH.
"""

import io
import shutil
import tempfile
from pathlib import Path

from draw_tutorial import QUIET_FLAGS, save
from PIL import Image
from playwright.sync_api import sync_playwright

import afield

SPLITS = ("validation", "task")
EPISODES_PER_SPLIT = 8
COORDINATOR = """
[coordinator]
max_steps = 6
options.cheap = { reasoner = "random", price = 1 }
options.dear = { reasoner = "planner", price = 10 }
"""

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        run = Path(scratch, "mine")
        scenarios = [one for split in SPLITS for one in afield.generate("web", split, EPISODES_PER_SPLIT)]
        afield.run("planner", scenarios, out=run)
        afield.render(run, run / "debugger.html")

        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET_FLAGS)
        page = browser.new_page(viewport={"width": 1260, "height": 900})
        page.goto((run / "debugger.html").as_uri())
        page.wait_for_selector("main[aria-busy=false] article")
        save(Image.open(io.BytesIO(page.screenshot())), "debugger.png")

        Path(scratch, "agent.toml").write_text(COORDINATOR)
        escalated = afield.run(Path(scratch, "agent.toml"), afield.generate("household", "validation", 1))
        afield.render(escalated, run / "parts.html")
        page.goto((run / "parts.html").as_uri() + "#episode=0&step=6")
        page.wait_for_selector(".graph svg")
        save(Image.open(io.BytesIO(page.locator(".graph").screenshot())), "parts.png")
        browser.close()

"""Remakes the pictures in docs/tutorial.md, by running its agent and its commands.

Run it from the repository's root. It needs the `test` extra, and `chromium` on the PATH. It prints each
command's output, so that you can bring the tutorial's text up to date too.
"""

import io
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

TUTORIAL = Path("docs/tutorial.md")
IMAGES = Path("docs/images")
DEBUGGER_STEP = 9
QUIET_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def follow_tutorial(folder: Path) -> None:
    """Save the tutorial's agent in the folder, and run each of its commands there."""
    text = TUTORIAL.read_text(encoding="utf-8")
    (agent,) = re.findall(r"^```python\n(# Save this as tidy\.py\n.*?)^```", text, re.S | re.M)
    (folder / "tidy.py").write_text(agent, encoding="utf-8")
    for block in re.findall(r"^```sh\n(.*?)^```", text, re.S | re.M):
        for command in block.splitlines():
            print(f"$ {command}", flush=True)
            subprocess.run([sys.executable, "-m", *shlex.split(command)], cwd=folder, check=True)


def save(picture: Image.Image, name: str) -> None:
    """Write the picture with a palette, which makes it about a third of the size."""
    small = picture.convert("RGB").quantize(method=Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
    small.save(IMAGES / name, optimize=True)


def screenshot(page: Page, name: str, first: str, last: str) -> None:
    """Save the strip of the page from the top of one element to the bottom of another."""
    top_box = page.locator(first).first.bounding_box()
    bottom_box = page.locator(last).first.bounding_box()
    assert top_box and bottom_box
    whole = Image.open(io.BytesIO(page.screenshot(full_page=True)))
    margin = 10
    top = max(0, top_box["y"] - margin)
    bottom = min(whole.height, bottom_box["y"] + bottom_box["height"] + margin)
    save(whole.crop((0, top, whole.width, bottom)), name)


def draw(page: Page, folder: Path) -> None:
    """Make each picture from the files that the commands left in the folder."""
    save(Image.open(folder / "home.png"), "tutorial-home.png")

    page.set_viewport_size({"width": 1060, "height": 800})
    page.goto((folder / "runs/tidy/report.html").as_uri())
    gaps = "h3:has-text('points lost')"
    screenshot(page, "tutorial-report.png", gaps, f"{gaps} ~ .wide")

    page.goto((folder / "runs/weak/curriculum.html").as_uri())
    screenshot(page, "tutorial-curriculum.png", "h2", "figure")

    page.set_viewport_size({"width": 1260, "height": 980})
    page.goto((folder / "episode.html").as_uri())
    page.wait_for_selector(".state canvas, .state img")
    page.keyboard.press("Home")
    for _ in range(DEBUGGER_STEP):
        page.keyboard.press("ArrowRight")
    page.wait_for_timeout(1000)  # The step's picture is drawn after the key press.
    save(Image.open(io.BytesIO(page.locator("main").screenshot())), "tutorial-debugger.png")


if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        follow_tutorial(Path(scratch))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET_FLAGS)
        draw(browser.new_page(), Path(scratch))
        browser.close()

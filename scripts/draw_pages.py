"""Draws the manual's pictures of sites and of the office's desktop. It needs Playwright and Chromium.

python scripts/draw_pages.py
"""

import io
import shutil
from pathlib import Path

import gymnasium as gym
from PIL import Image
from playwright.sync_api import Page, sync_playwright

import afield
from afield.integrations.browser import Visits, router, visit_path
from afield.integrations.server import served_in_background

IMAGES = Path(__file__).parent.parent / "docs" / "images"
SIZES = ((1040, 720), (360, 720))
"""The width and height of a desktop's window, and of a phone's."""
GAP = 24
QUIET = ("gpu", "quic", "background-networking", "component-update", "sync")


def steps_until(env_id: str, scenario: afield.Scenario, words: str) -> tuple[list[str], Image.Image]:
    """The witness up to the first page that has some words, and the multimodal view's screenshot there."""
    env = gym.make(env_id, scenarios=[scenario], view="multimodal")
    env.reset()
    for count, command in enumerate(scenario.witness, 1):
        observation, *_ = env.step(command)
        if words in observation["text"]:
            return list(scenario.witness[:count]), Image.fromarray(observation["screenshot"])
    raise ValueError(f"no page of the witness has {words!r}")


def in_browser(page: Page, scenario: afield.Scenario, commands: list[str]) -> Image.Image:
    """The page that some commands lead to, on a desktop and on a phone, side by side."""
    visits = Visits([scenario], run=None)
    token, _ = visits.begin(0)
    shown = visits.act(token, commands)
    assert shown
    sheet = Image.new("RGB", (sum(width for width, _ in SIZES) + GAP, SIZES[0][1]), "#8c959f")
    with served_in_background(router(visits)) as url:
        page.goto(url.removesuffix("/") + visit_path(token, shown.address))
        left = 0
        for width, height in SIZES:
            page.set_viewport_size({"width": width, "height": height})
            sheet.paste(Image.open(io.BytesIO(page.screenshot())), (left, 0))
            left += width + GAP
    return sheet


def save(picture: Image.Image, name: str) -> None:
    picture.quantize(dither=Image.Dither.NONE).save(IMAGES / name, optimize=True)


def main() -> None:
    (shop,) = afield.generate("web", seed=0, domains="shopping")
    shop_steps, screenshot = steps_until("afield/Web-v0", shop, "link 'Next")
    save(screenshot, "multimodal.png")
    (office,) = afield.generate("office", seed=10, difficulty=2)
    office_steps, _ = steps_until("afield/Office-v0", office, "columnheader 'Value'")
    with sync_playwright() as playwright:
        arguments = [f"--disable-{feature}" for feature in QUIET]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=arguments).new_page()
        save(in_browser(page, shop, shop_steps), "served-site.png")
        save(in_browser(page, office, office_steps), "office-screen.png")


if __name__ == "__main__":
    main()

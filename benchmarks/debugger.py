"""How soon `afield view` shows the first episode of a run of 10,000, and in how much memory.

It also times writing and opening the page as a file, for 1,000 episodes. It needs Chromium.

    python benchmarks/debugger.py [view] [file]
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

import psutil
from playwright.sync_api import Browser, Page

import afield

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from support import chromium

WORLDS = {"household": 400, "navigation": 200, "web": 400}
SERVED_EPISODES = 10_000
TRIALS = 3
BROWSED_EPISODES = 10
DIAGNOSED_EPISODES = 200
PICTURE = ".state canvas, .state .browser"
PATIENCE_MS = 600_000


def play(world: str, folder: Path) -> Path:
    """Return the folder of a run of `random` in one world."""
    afield.run(
        "random", afield.generate(world, "validation", WORLDS[world]), max_steps=50, out=folder / world
    )
    return folder / world


def lengthened(run: Path) -> Path:
    """Return a file in which a run's episodes repeat. Those that are drawn or diagnosed all differ."""
    lines = (run / "episodes.jsonl").read_text().splitlines(keepends=True)
    with (run / "long.jsonl").open("w") as file:
        file.writelines(islice(cycle(lines), SERVED_EPISODES))
    return run / "long.jsonl"


@contextmanager
def viewed(browser: Browser, run: Path) -> Iterator[tuple[Page, psutil.Process, float]]:
    """Start `afield view`. Gives its page, its process, and the seconds until an episode's picture shows."""
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.set_default_timeout(PATIENCE_MS)
    command = [sys.executable, "-m", "afield", "view", str(run), "--port", "0"]
    began = perf_counter()
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            page.goto(re.search(r"http://\S+", server.stderr.readline())[0])
            page.locator(PICTURE).wait_for()
            yield page, psutil.Process(server.pid), perf_counter() - began
        finally:
            page.close()
            server.terminate()


def peak_megabytes(process: psutil.Process) -> float:
    """The most resident memory that a process has had, as Linux counts it."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+) kB", status)[1]) * 1024 / 1e6


def time_view(browser: Browser, run: Path) -> None:
    """Print how soon the first episode shows, and the server's memory then and after some use."""
    long_run = lengthened(run)
    seconds, processor_seconds, megabytes = [], [], []
    for trial in range(TRIALS):
        with viewed(browser, long_run) as (page, server, waited):
            seconds.append(waited)
            processor_seconds.append(sum(server.cpu_times()[:2]))
            megabytes.append(peak_megabytes(server))
            if trial == TRIALS - 1:
                browse(page)
                used_megabytes = peak_megabytes(server)
    print(
        f"{run.name}, {long_run.stat().st_size / 1e6:.0f} MB of traces:",
        f"first episode in {median(seconds):.2f} s (median of {TRIALS}; at most {max(seconds):.2f} s),",
        f"{median(processor_seconds):.2f} s of the server's processor time, and {max(megabytes):.0f} MB;",
        f"{used_megabytes:.0f} MB after listing all, drawing {BROWSED_EPISODES} episodes",
        f"and finding {DIAGNOSED_EPISODES} causes",
    )


def browse(page: Page) -> None:
    """Open some episodes, and wait for the whole list and for some causes."""
    for _ in range(BROWSED_EPISODES - 1):
        page.keyboard.press("ArrowDown")
        page.wait_for_selector("main[aria-busy=false]")
    page.wait_for_selector(f"#count:has-text('of {SERVED_EPISODES:,}')")
    known_causes = "rows.filter((row) => ![null, 'won'].includes(row.entries[0].cause)).length"
    while page.evaluate(known_causes) < DIAGNOSED_EPISODES:
        page.wait_for_timeout(500)


def time_file(browser: Browser, runs: list[Path], file: Path) -> None:
    """Print how long the page of all these runs' episodes takes to write, and to open in a fresh tab."""
    traces = [trace for run in runs for trace in afield.load_run(run).traces]
    began = process_time()
    afield.render(traces, file)
    print(f"a file of {len(traces):,} episodes and {sum(len(trace.steps) for trace in traces):,} steps:")
    print(f"written in {process_time() - began:.0f} s of processor time, {file.stat().st_size / 1e6:.1f} MB")
    times = []
    for _ in range(TRIALS):
        page = browser.new_page()
        began = perf_counter()
        page.goto(file.as_uri())
        page.locator(PICTURE).wait_for()
        times.append(perf_counter() - began)
        page.close()
    print(f"opened in {median(times):.2f} s (median of {TRIALS}; at most {max(times):.2f} s)")


if __name__ == "__main__":
    wanted = sys.argv[1:] or ["view", "file"]
    with TemporaryDirectory() as scratch:
        runs = [play(world, Path(scratch)) for world in WORLDS]
        for browser in chromium():
            if "view" in wanted:
                for run in runs:
                    time_view(browser, run)
            if "file" in wanted:
                time_file(browser, runs, Path(scratch) / "run.html")

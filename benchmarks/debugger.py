"""How long the debugger's page of 1,000 episodes takes to write and to open, and its size. Needs Chromium."""

import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

import afield

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from support import chromium

WORLDS = {"household": 400, "navigation": 200, "web": 400}


def seconds_to_open(file: Path) -> list[float]:
    """Until the list is there and the first episode is drawn, each time in a fresh tab."""
    times = []
    for browser in chromium():
        for _ in range(3):
            page = browser.new_page()
            began = perf_counter()
            page.goto(file.as_uri())
            page.wait_for_selector(".state > *")
            times.append(perf_counter() - began)
            page.close()
    return times


if __name__ == "__main__":
    scenarios = [
        one for world, count in WORLDS.items() for one in afield.generate(world, "validation", count)
    ]
    traces = afield.run("random", scenarios, max_steps=50).traces
    with TemporaryDirectory() as folder:
        began = process_time()
        afield.render(traces, file := Path(folder) / "run.html")
        print(f"{sum(len(trace.steps) for trace in traces):,} steps")
        print(
            f"written in {process_time() - began:.0f} s of processor time, {file.stat().st_size / 1e6:.1f} MB"
        )
        times = seconds_to_open(file)
    print(f"opened in {median(times):.2f} s (median of {len(times)}; at most {max(times):.2f} s)")

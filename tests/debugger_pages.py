"""What the tests of the debugger share: a page that may complain of nothing, and a server."""

import base64
import io
from contextlib import contextmanager
from threading import Thread

import numpy as np
from PIL import Image

from afield.evaluation.traces.writer import TraceWriter
from afield.viewer.debugger.server import DebuggerServer

DESKTOP = {"viewport": {"width": 1440, "height": 900}}
PHONE = {"viewport": {"width": 375, "height": 667}, "is_mobile": True, "has_touch": True}
HOSTILE = """</script><img src="x" onerror="document.title='owned'"> <!-- {{ 1 }} &amp; é"""


@contextmanager
def watched_page(browser, url, home, device=DESKTOP):
    """Whatever a test does, the page may fetch nothing outside `home`, and its script may not fail."""
    page, complaints = browser.new_page(**device), []
    # The browser itself logs each request that the server refuses, and those are shown to the reader.
    page.on("console", lambda said: "Failed to load resource" in said.text or complaints.append(said.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("request", lambda request: request.url.startswith(home) or complaints.append(request.url))
    page.set_default_timeout(180_000)  # The server may have to compile an expert's kernels.
    page.goto(url)
    yield page
    page.close()
    assert complaints == []


def shown(page, episode):
    """Wait until all of this episode is loaded."""
    page.wait_for_selector(f"main[aria-busy=false] #about:has-text('Episode {episode} ')")


def step_of(page):
    """The number of the step that is shown."""
    return int(page.inner_text("#position").split()[1])


def wait_for_place(page, place):
    page.wait_for_url(lambda url: url.endswith(place))


def listed(page):
    """The numbers of the episodes that the list has in sight."""
    return [int(text.split()[0]) for text in page.locator("#list small").all_inner_texts()]


def drawn_state(page):
    """The pixels of the true state, less the margin at its foot."""
    address = page.eval_on_selector(".state canvas", "canvas => canvas.toDataURL()")
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))))[:-16, :, :3]


def saved(folder, traces):
    """Add traces to a run's folder, and return it."""
    with TraceWriter(folder, append=True) as writer:
        writer.write(*traces)
    return folder


@contextmanager
def viewing(*runs):
    """The address of `afield view`'s server for these folders, ending in "/"."""
    with DebuggerServer(runs, port=0) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server.url.removesuffix("debugger.html")
        finally:
            server.shutdown()

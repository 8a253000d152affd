"""Holds Ctrl-C back while something must not be left half done."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from threading import current_thread, main_thread


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Let Ctrl-C take effect only when the block is done. A handler of the user's own is left alone."""
    is_main_thread = current_thread() is main_thread()
    if not is_main_thread or signal.getsignal(signal.SIGINT) != signal.default_int_handler:
        yield
        return
    presses: list[int] = []
    signal.signal(signal.SIGINT, lambda number, _frame: presses.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if presses:
        raise KeyboardInterrupt

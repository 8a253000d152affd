"""Says which kernel is being compiled, so that a slow first run does not look like a hang."""

import logging
from typing import Any
from weakref import WeakSet

from numba.core import event

KERNELS: WeakSet[Any] = WeakSet()
"""The compiled functions to report. Their helpers, and other packages' functions, are not in it."""

# A warning goes to standard error, unless the program has set up logging in its own way.
_log = logging.getLogger("afield.compiling")


class _Reporter(event.Listener):  # type: ignore[misc]
    """Hears from numba whenever it compiles a function, which it does not do for one in its cache."""

    def on_start(self, compiling: Any) -> None:
        kernel = compiling.data["dispatcher"]
        if kernel not in KERNELS:
            return
        when = "only this once"
        if not kernel.stats.cache_path:
            when = "at every start, until NUMBA_CACHE_DIR names a folder"
        _log.warning("Compiling %s.%s (%s)...", kernel.__module__, kernel.__name__, when)

    def on_end(self, compiled: Any) -> None:
        """Say nothing more."""


event.register("numba:compile", _Reporter())

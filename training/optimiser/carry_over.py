"""How much of a gain on `validation` is left on a test split."""

from math import sqrt
from typing import Any, Literal

from ...evaluation.analysis.intervals import Estimate

Verdict = Literal["held", "partly held", "did not carry over", "unclear"]


def is_clear(gain: Estimate) -> bool:
    """Whether a gain's whole interval is above zero."""
    return gain["interval"][0] > 0


def share_held(gain: Estimate, reference: Estimate) -> dict[str, Any] | None:
    """Return a gain as a share of the reference gain, with Fieller's interval for a ratio.

    The result is None unless the reference gain is clear, since the interval would then have no ends. The
    two gains are taken to be independent. Those of paired splits tend to err together, which makes the
    interval wider than it need be.
    """
    if reference["value"] <= _half_width(reference):
        return None
    # The ends are the shares s at which (gain - s * reference)² = gain's half-width² + s² * reference's.
    square_term = reference["value"] ** 2 - _half_width(reference) ** 2
    constant_term = gain["value"] ** 2 - _half_width(gain) ** 2
    product = gain["value"] * reference["value"]
    spread = sqrt(product**2 - square_term * constant_term)
    return {
        "value": gain["value"] / reference["value"],
        "interval": ((product - spread) / square_term, (product + spread) / square_term),
    }


def verdict_on(share: dict[str, Any]) -> Verdict:
    """Put a share's interval in words. A wide one is "unclear", whatever the share itself is."""
    low, high = share["interval"]
    if low >= 0.5 and high >= 1:
        return "held"
    if low > 0 and high < 1:
        return "partly held"
    return "did not carry over" if high < 0.5 else "unclear"


def _half_width(estimate: Estimate) -> float:
    """The longer arm of an interval, since the other may have been cut off at 100 points."""
    low, high = estimate["interval"]
    return max(estimate["value"] - low, high - estimate["value"])

"""How often the 95% intervals of afield's reports hold the true value, in simulated evaluations."""

from ..evaluation import coverage


def run(_study):
    coverage()
    print()

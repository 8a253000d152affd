"""The sentence that a report leads with: the held-out level or the difficulty at which the agent falls."""

from itertools import pairwise

from ...scenarios.splits import TRAINING_SPLITS
from ..analysis.metrics import NOT_EXAMINED
from .tables import Figures

_WHAT_IS_NEW = {
    "instruction": "new wordings",
    "task": "new kinds of task",
    "environment": "new layouts",
    "domain": "new domains",
    "custom": "your own hold-outs",
}


def describe_falls(world: str, figures: Figures) -> str:
    """Say where an agent's success in a world falls by more than chance, and why it then mostly loses."""
    sentences = [_by_split(figures), _by_difficulty(figures["difficulties"])]
    return f"In {world}, {' '.join(filter(None, sentences))}"


def _by_split(figures: Figures) -> str:
    splits = figures["splits"]
    held_out = {name: split for name, split in splits.items() if name not in TRAINING_SPLITS and split["gap"]}
    if not held_out:
        wins = f"it wins {figures['success_rate']:.0%}, and no held-out split is set against validation."
        return wins + _commonest_cause(figures, "")
    baseline = f"{splits['validation']['success_rate']:.0%} on validation"
    falls = [name for name, split in held_out.items() if split["gap"]["interval"][0] > 0]
    if not falls:
        return f"it wins {baseline}, and no held-out level is clearly lower.{_commonest_cause(figures, '')}"
    falls.sort(key=lambda name: splits[name]["success_rate"])
    worst, *others = falls
    sentence = f"it falls at {_level(worst)}: from {baseline} to {splits[worst]['success_rate']:.0%}."
    sentence += _commonest_cause(splits[worst], " there")
    if others:
        rates = [f"{_level(name)}, to {splits[name]['success_rate']:.0%}" for name in others]
        sentence += f" It also falls at {'; and at '.join(rates)}."
    return sentence


def _by_difficulty(levels: Figures) -> str:
    """Name the largest fall between neighbouring difficulties whose intervals do not overlap, if any."""
    falls = []
    for (easier, before), (harder, after) in pairwise(levels.items()):
        if after["interval"][1] < before["interval"][0]:
            rates = f"from {before['success_rate']:.0%} at {easier} to {after['success_rate']:.0%}"
            drop = before["success_rate"] - after["success_rate"]
            falls.append((drop, f"By difficulty, it falls most at {harder}: {rates}."))
    return max(falls, default=(0, ""))[1]


def _level(split: str) -> str:
    return f"{split} ({_WHAT_IS_NEW[split]})" if split in _WHAT_IS_NEW else split


def _commonest_cause(figures: Figures, where: str) -> str:
    causes = [cause for cause in figures["causes"] if cause != NOT_EXAMINED]
    return f' The commonest cause of loss{where} is "{causes[0]}".' if causes else ""

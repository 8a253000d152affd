"""`afield.generate`: lists and streams of new scenarios, less whatever a user holds out."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, Literal, Unpack, overload

from ..core.checks import MAX_SEED, whole_number
from ..core.errors import InputError, PathLike
from ..core.registry import lookup
from ..envs.scenario import Scenario
from .generator import Generator
from .holdouts import HoldOuts, load_hold_outs
from .parameter_types import HouseholdKeywords, NavigationKeywords, OfficeKeywords, WebKeywords
from .splits import CUSTOM

MAX_SCENARIOS = 10_000_000
_MAX_REJECTED_IN_A_ROW = 5000


@overload
def generate(
    world: Literal["household"],
    split: str = "train",
    count: int = 1,
    seed: int = 0,
    *,
    hold_out: PathLike | None = None,
    **parameters: Unpack[HouseholdKeywords],
) -> list[Scenario]: ...


@overload
def generate(
    world: Literal["navigation"],
    split: str = "train",
    count: int = 1,
    seed: int = 0,
    *,
    hold_out: PathLike | None = None,
    **parameters: Unpack[NavigationKeywords],
) -> list[Scenario]: ...


@overload
def generate(
    world: Literal["web"],
    split: str = "train",
    count: int = 1,
    seed: int = 0,
    *,
    hold_out: PathLike | None = None,
    **parameters: Unpack[WebKeywords],
) -> list[Scenario]: ...


@overload
def generate(
    world: Literal["office"],
    split: str = "train",
    count: int = 1,
    seed: int = 0,
    *,
    hold_out: PathLike | None = None,
    **parameters: Unpack[OfficeKeywords],
) -> list[Scenario]: ...


@overload
def generate(
    world: str,
    split: str = "train",
    count: int = 1,
    seed: int = 0,
    *,
    hold_out: PathLike | None = None,
    **parameters: Any,
) -> list[Scenario]: ...


def generate(
    world: str,
    split: str = "train",
    count: int = 1,
    seed: int = 0,
    *,
    hold_out: PathLike | None = None,
    **parameters: Any,
) -> list[Scenario]:
    """Make new scenarios: those that an environment plays after `reset(seed=seed)`, less any repeats.

    Each world's parameters are listed here with their defaults. A range is a minimum and a maximum, or one
    number for both. A parameter that takes several names also takes one. `afield ontology` lists the names.

    Parameters of every built-in world:

    - `difficulty=2`: From 1 to 5. From 3, tasks are composed of harder parts, and one in ten is impossible.
    - `first_layout=0`: The number of the first training layout. Another number gives other layouts.
    - `view="text"`: With "tensor" or "pixels", only tasks that numbered actions can express.

    Parameters of `household`:

    - `rooms=None`: The range of rooms in a home, up to 10. By default 1 to 5.
    - `tasks=None`: The task types to draw from, such as "pick_and_place_simple". By default, all.
    - `layouts=1000`: How many layouts `train` and `validation` draw on, or None for no limit.
    - `surprises=()`: Those that every scenario is to have, of "fault", "glitch", "noise", "decoy" and
      "ambiguity"; or True for a random mix.
    - `preset=None`: With "alfworld", one-room games like ALFWorld's.
    - `content=()`: A TOML file, or a list of them, with your own kinds of object, room, chore and treatment.

    Parameters of `navigation`, with the defaults of difficulty 2:

    - `domains=("rooms", "maze", "flat", "cave", "streets")`: The kinds of place to draw from.
    - `size=(13, 21)`: The range of cells a side, walls included, from 5 to 256.
    - `rooms=None`: The range of rooms, in the domains "rooms" and "flat". By default it follows the size.
    - `locks=(0, 2)`: The range of locked doors in the domain "rooms", up to 6. Each has its key.
    - `clutter=(3, 8)`: The range of keys, balls and boxes that lie about.
    - `tasks=("reach", "find", "go_to", "pick_up", "open", "put_next", "and", "then")`: The task types.
    - `layouts=1000`: How many layouts `train` and `validation` draw on, or None for no limit.
    - `surprises=()`: As for `household`.

    Parameters of `web`:

    - `domains=()`: The kinds of site, such as "shopping", "forum" or your own. By default, all.
    - `tasks=()`: The task types to draw from, such as "find" or "checkout". By default, all.
    - `length=None`: The range of steps in the witness, before any surprises. By default it suits the
      difficulty: (5, 25) at level 2.
    - `layouts=500`: How many training layouts each kind of site has, or None for no limit.
    - `surprises=()`: As for `household`.
    - `content=()`: A TOML file, or a list of them, each with a kind of site of your own.

    Parameters of `office`:

    - `interface="screen"`: How the agent works: on the "screen", or by "tools". The tasks are the same.
    - `domains=()`: The kinds of organisation, such as "law-firm". By default, all.
    - `tasks=()`: The task types, such as "forward", of which every task is to have one. By default, any.
    - `layouts=500`: How many training layouts there are, or None for no limit.
    - `surprises=()`: As for `household`.
    - `content=()`: A TOML file, or a list of them, with applications of your own.

    Args:
        world: "household", "navigation", "web", "office", or a world of your own that has a generator.
        split: "train" or "validation"; a test split, which is named for what it holds out: "instruction",
            "task", "environment" or "domain"; or "custom", for what `hold_out` names.
        count: How many scenarios, up to ten million.
        seed: The same seed and arguments give the same scenarios.
        hold_out: A TOML file of your own hold-outs, which are then left out of every split but "custom".
        **parameters: The world's parameters.

    Returns:
        `count` different scenarios.

    Raises:
        InputError: If a name is unknown, a value is out of range, or the parameters allow too few scenarios.
    """
    hold_outs = load_hold_outs(hold_out, [world], parameters)
    return list(stream_with_hold_outs(hold_outs, world, split, count, seed, parameters))


def stream(
    world: str, split: str, count: int, seed: int, parameters: Mapping[str, Any]
) -> Iterator[Scenario]:
    """Return an iterator of new scenarios. The arguments are checked at once, before any scenario is made."""
    own_parameters = {name: value for name, value in parameters.items() if name != "view"}
    generator: Generator[Any] = lookup(world).load("generator")(split, own_parameters)
    generator.for_view(parameters.get("view", "text"))
    whole_number("seed", seed, 0, MAX_SEED)
    return generator.distinct(seed, whole_number("count", count, 1, MAX_SCENARIOS))


def stream_with_hold_outs(
    hold_outs: HoldOuts | None, world: str, split: str, count: int, seed: int, parameters: Mapping[str, Any]
) -> Iterator[Scenario]:
    """Like `stream`, but leave out each scenario that is held out, or that contains a task which is.

    The split `custom` is the reverse: it has only the `validation` scenarios that are held out.
    """
    if str(split).lower() == CUSTOM:
        return _custom_stream(hold_outs, world, count, seed, parameters)
    if hold_outs is None:
        return stream(world, split, count, seed, parameters)
    scenarios = stream(world, split, MAX_SCENARIOS, seed, parameters)
    allowed = _filtered(scenarios, lambda scenario: not hold_outs.holds(scenario), how_many_fit="all")
    return islice(allowed, whole_number("count", count, 1, MAX_SCENARIOS))


def _custom_stream(
    hold_outs: HoldOuts | None, world: str, count: int, seed: int, parameters: Mapping[str, Any]
) -> Iterator[Scenario]:
    """Return the scenarios of the split `custom`: the `validation` scenarios that the user holds out."""
    if hold_outs is None:
        raise InputError(f"the split '{CUSTOM}' needs a file of hold-outs")
    if not hold_outs.apply_to(lookup(world).name):
        raise InputError(f"the hold-outs name nothing in the {world} world")
    scenarios = stream(world, "validation", MAX_SCENARIOS, seed, parameters)
    held = _filtered(scenarios, lambda scenario: bool(hold_outs.rule_for(scenario)), how_many_fit="none")
    wanted = islice(held, whole_number("count", count, 1, MAX_SCENARIOS))
    return (_tagged_as_custom(scenario, hold_outs) for scenario in wanted)


def _tagged_as_custom(scenario: Scenario, hold_outs: HoldOuts) -> Scenario:
    """Return a copy of a held-out scenario, tagged as in the split `custom`.

    The tag "held_out" names the fields of the rule that holds the scenario out, such as "task,phrasing". That
    tells an audit what must be new.
    """
    rule = hold_outs.rule_for(scenario)
    assert rule is not None
    tags = scenario.tags | {"split": CUSTOM, "held_out": ",".join(rule.patterns)}
    return scenario.model_copy(update={"tags": tags})


def _filtered(
    scenarios: Iterable[Scenario], is_wanted: Callable[[Scenario], bool], how_many_fit: str
) -> Iterator[Scenario]:
    """Yield the wanted scenarios, and raise `InputError` if thousands in a row are unwanted.

    `how_many_fit` is a word for the error's message, "all" or "none": how many the hold-outs fit.
    """
    rejected = 0
    for scenario in scenarios:
        if is_wanted(scenario):
            rejected = 0
            yield scenario
            continue
        rejected += 1
        if rejected == _MAX_REJECTED_IN_A_ROW:
            raise InputError(
                f"the hold-outs fit {how_many_fit} of {rejected} {scenario.world} scenarios "
                f"of the split '{scenario.tags['split']}'; `afield generate` shows its tags"
            )

"""Whether a learner that is trained on the `alfworld` preset wins as many real games as one trained on those.

The part `held_out` is for choosing settings. It deals the rooms of `valid_train` into five folds. Each seed
sets one fold aside, fits the preset to the other four, and plays that fold's games and `valid_seen`.

The part `test` uses all of `valid_train` and the preset as it is shipped, and plays `valid_unseen` too.
"""

from functools import cache

import afield
from afield.scenarios.household.catalogue import Kinds, catalogue_of
from afield.scenarios.household.generator import HomeGenerator, HomeParameters
from scripts.learn_from_alfworld import preset, scene_number

from .study import SEEDS, over_seeds, print_table

NEEDS_DATA = True
MANY = 2000
"""How many generated homes stand for an unlimited supply. Each has a layout of its own."""
REAL = "real games"
AS_MANY = "as many generated homes"
UNLIMITED = f"{MANY:,} generated homes"
NO_PREFERENCES = "as many, without the task types' preferences"


@cache
def games_in(data, split):
    """Return a split's games, all in the newer wording. The copy of `valid_seen` may have the older."""
    games = afield.load_scenarios(data / "alfworld" / split)
    return [game.model_copy(update={"wording": "alfworld"}) for game in games]


def fitting_and_held_out(games, fold):
    """Return the games outside one fold of the rooms, and those in it."""
    scenes = sorted(set(map(scene_number, games)))
    held_out_scenes = scenes[fold :: len(SEEDS)]
    fitting = [game for game in games if scene_number(game) not in held_out_scenes]
    held_out = [game for game in games if scene_number(game) in held_out_scenes]
    return fitting, held_out


def homes_from(statistics, count, seed):
    """Return homes of the preset, with other statistics in place of those that are shipped."""
    refitted = catalogue_of(Kinds.model_validate(statistics), "alfworld")

    class RefittedParameters(HomeParameters, frozen=True):
        @property
        def catalogue(self):
            return refitted

    class RefittedGenerator(HomeGenerator):
        parameters_type = RefittedParameters

    generator = RefittedGenerator("train", {"preset": "alfworld", "layouts": None})
    return [generator(seed, index) for index in range(count)]


def training_set(source, games, seed):
    """Return what a source trains on, given the real games that it may know."""
    if source == REAL:
        return games
    statistics = preset(games)
    if source == NO_PREFERENCES:
        statistics["tasks"] = {name: {"weight": task["weight"]} for name, task in statistics["tasks"].items()}
    return homes_from(statistics, MANY if source == UNLIMITED else len(games), seed)


def success(learner, games, seed):
    return afield.run(learner, games, seed=seed, workers=1).success_rate


def held_out(data, source, seed):
    """Train without one fold of the rooms, and return the success on each set of games."""
    fitting, unseen_rooms = fitting_and_held_out(games_in(data, "valid_train"), fold=seed)
    learner = afield.train(training_set(source, fitting, seed), seed=seed)
    return {
        "held-out rooms": success(learner, unseen_rooms, seed),
        "valid_seen": success(learner, games_in(data, "valid_seen"), seed),
    }


def test(data, source, seed):
    """Train on all the real games or on the shipped preset, and return the success on each split."""
    scenarios = games_in(data, "valid_train")
    if source != REAL:
        count = MANY if source == UNLIMITED else len(scenarios)
        scenarios = afield.generate("household", count=count, seed=seed, preset="alfworld", layouts=None)
    learner = afield.train(scenarios, seed=seed)
    return {split: success(learner, games_in(data, split), seed) for split in ("valid_seen", "valid_unseen")}


PARTS = {
    "held_out": (held_out, [REAL, NO_PREFERENCES, AS_MANY, UNLIMITED]),
    "test": (test, [REAL, AS_MANY, UNLIMITED]),
}


def print_results(results):
    """Print each source's success, and its lead over the real games, which is paired by seed."""
    played = list(results[REAL][0])
    rows = []
    for source, by_seed in results.items():
        row = [source]
        for games in played:
            rates = [result[games] for result in by_seed]
            leads = [rate - real[games] for rate, real in zip(rates, results[REAL], strict=True)]
            row += [over_seeds(rates).percent(), "" if source == REAL else over_seeds(leads).percent()]
        rows.append(row)
    print_table(["trained on", *(title for games in played for title in (games, "lead"))], rows)


def run(study):
    for part in study.chosen(PARTS):
        function, sources = PARTS[part]
        results = {source: [] for source in sources}
        for seed in SEEDS:
            for source in sources:
                results[source].append(study.measure(function, data=study.data, source=source, seed=seed))
        print_results(results)

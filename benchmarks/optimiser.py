"""What the optimiser finds: a real gain, against random search, with planted candidates, and with GEPA.

python benchmarks/optimiser.py surprises|random|memoriser|phrasings|gepa [--out DIR]
"""

import argparse
import sys
from itertools import islice, product
from pathlib import Path
from statistics import fmean, stdev
from tempfile import TemporaryDirectory

import optuna
from timing import table

import afield
from afield.agents.factory import AgentFactory
from afield.core.rng import seeded_rng, shuffled
from afield.evaluation.analysis.intervals import t_critical_value
from afield.evaluation.reports.tables import format_gap
from afield.evaluation.running.pool import Pool
from afield.training.optimiser import wording
from afield.training.optimiser.candidates import Candidates
from afield.training.optimiser.choices import search_choices
from afield.training.optimiser.scenarios import Scenarios
from afield.training.optimiser.selection import choose, pick_finalists
from afield.training.optimiser.space import read_space
from afield.training.optimiser.store import CandidateRunner, EpisodeStore

sys.path.append(str(Path(__file__).parent.parent / "tests"))
import planted_candidates as planted

BUDGET = 400
SEEDS = range(5)
SCORED_EPISODES = 200
TREE_SEARCH = """
[search]
prior = ["words", "uniform"]
value = ["progress", "rollout"]
simulations = [5, 10, 20, 30, 50]
searches = [1, 2, 3]
exploration = [0, 0.3, 1, 3]
"""
WEAK_TREE_SEARCH = {"reasoner": "mcts", "search": {"prior": "uniform", "simulations": 5, "searches": 1}}


def optimise(folder, agent, space, world, name="out", **arguments):
    (folder / "agent.toml").write_text(agent)
    (folder / "space.toml").write_text(space)
    space = folder / "space.toml"
    return afield.optimise(
        folder / "agent.toml", world, space=space, out=folder / name, **arguments
    ).summary()


def show(figures):
    print(figures["finding"], wording.describe_budget(figures), sep="\n")
    for result in (wording.split_table(figures), wording.change_table(figures)):
        print()
        table(result.headings, *result.rows)


def surprises(folder):
    afield.run("planner", afield.generate("household", "train", 40, seed=1), memory=folder / "homes.db")
    agent = 'reasoner = "planner"\nreflection = false\npriors = "uniform"'
    space = """
        reflection = [false, true]
        priors = ["uniform", "built-in", "learned"]
        memory = ["unset", "homes.db"]
        perception = ["whole", "relevant", "similar"]
    """
    settings = {"budget": BUDGET, "episodes": 60, "splits": "environment", "surprises": True}
    show(optimise(folder, agent, space, "household", **settings))


def uniform_draws(episodes_each):
    """Return plain random search: different combinations, which all play the same scenarios."""

    def search(candidates, store, scenarios, budget, seed):
        choices = candidates.space.choices
        drawn = shuffled(seeded_rng(seed), product(*choices.values()))[: budget // episodes_each]
        players = [candidates.make(dict(zip(choices, values, strict=True))) for values in drawn]
        outcomes = store.play("train", players, list(islice(scenarios, episodes_each)))
        return sorted(players, key=lambda player: -sum(outcome.score for outcome in outcomes[player]))

    return search


def random_sampler(*arguments):
    """The optimiser's own rounds and estimates, with random proposals in place of Optuna's TPE."""
    return search_choices(*arguments, make_sampler=optuna.samplers.RandomSampler)


def random(folder):
    """Every method has the same scenarios, the same budget, and the optimiser's own choice on validation."""
    methods = {
        "The optimiser": search_choices,
        "Random search, 4 episodes each": uniform_draws(4),
        "Random search, 8 episodes each": uniform_draws(8),
        "The optimiser with random proposals": random_sampler,
    }
    (folder / "space.toml").write_text(TREE_SEARCH)
    space = read_space(folder / "space.toml")
    tests = afield.generate("household", "environment", SCORED_EPISODES, seed=100, difficulty=1)
    rates = {name: [] for name in methods}
    with Pool().open(CandidateRunner(AgentFactory("mcts"))) as play_jobs:
        scoring = EpisodeStore(folder / "scoring", play_jobs, seed=0)
        for seed, (name, search) in product(SEEDS, methods.items()):
            scenarios = Scenarios("household", ["validation"], 1, seed, None, {"difficulty": 1})
            candidates = Candidates(WEAK_TREE_SEARCH, space, None, scenarios.sample, folder)
            store = EpisodeStore(folder / str(seed), play_jobs, seed)
            ranking = search(candidates, store, scenarios.train, BUDGET - round(BUDGET / 3), seed)
            left = BUDGET - store.count("train")
            best = choose(
                pick_finalists(candidates.start, ranking, [], left), store, scenarios.validation, left
            )
            assert store.count("train") + store.count("validation") == BUDGET
            rates[name].append(fmean(outcome.won for outcome in scoring.play("final", [best], tests)[best]))
            print(seed, name, best.lines, rates[name][-1], file=sys.stderr, flush=True)

    rows = []
    for name, own in rates.items():
        leads = [ours - theirs for ours, theirs in zip(rates["The optimiser"], own, strict=True)]
        error = t_critical_value(len(leads) - 1) * stdev(leads) / len(leads) ** 0.5
        lead = format_gap({"value": fmean(leads), "interval": (fmean(leads) - error, fmean(leads) + error)})
        rows.append((name, ", ".join(f"{100 * rate:.1f}" for rate in own), f"{fmean(own):.1%}", lead))
    print(f"{space.size} configurations")
    table(("method", "by seed", "mean", "the optimiser's lead"), *rows)


def memoriser(folder):
    rows = []
    for seed in SEEDS:
        space = f'[settings]\nmemorised = ["unset", {seed}]\nstamina = [0, 10, 20]\nmood = [0, 1, 2, 3]'
        settings = {"budget": 200, "episodes": 20, "splits": "validation", "seed": seed, "max_steps": 40}
        agent = 'reasoner = "planted_candidates:Walker"'
        figures = optimise(folder, agent, space, "navigation", str(seed), **settings, **planted.SMALL_ROOMS)
        cheats = [one for one in figures["candidates"] if "settings.memorised" in one["changes"]]
        cells = [str(seed)]
        for stage in ("train", "validation"):
            played = [one[stage] for one in cheats if one[stage]]
            cells.append(
                f"{sum(one['successes'] for one in played)} of {sum(one['episodes'] for one in played)}"
            )
        rows.append([*cells, ", ".join(f"{one['line']} = {one['after']}" for one in figures["changes"])])
    table(("seed", "memorisers on train", "on validation", "chosen"), *rows)


def phrasings(folder):
    agent = 'reasoner = "planted_candidates:Parrot"'
    settings = {"budget": 60, "episodes": 50, "splits": "instruction, environment", "max_steps": 60}
    show(
        optimise(
            folder,
            agent,
            "settings.trained = [false, true]",
            "navigation",
            **settings,
            **planted.GOAL_SQUARES,
        )
    )


def gepa(folder):
    agent = 'reasoner = "react"\n[model]\nsystem = "Do the task."\nexamples = 0\ncontext = 100000'
    models = {"model": planted.obedient_model, "rewriter": planted.attentive_rewriter}
    settings = {"budget": 150, "episodes": 50, "splits": "instruction, environment", "max_steps": 50}
    figures = optimise(
        folder, agent, 'model.system = "rewrite"', "household", **models, **settings, **planted.ONE_ROOM
    )
    show(figures)
    print(figures["texts"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["surprises", "random", "memoriser", "phrasings", "gepa"])
    parser.add_argument("--out", type=Path, help="a folder in which to keep the episodes and the page")
    given = parser.parse_args()
    with TemporaryDirectory() as scratch:
        (given.out or Path(scratch)).mkdir(parents=True, exist_ok=True)
        globals()[given.what](given.out or Path(scratch))

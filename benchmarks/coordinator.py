"""What a coordinator saves, with the built-in learner as its cheap option and `planner` as its dear one.

    python benchmarks/coordinator.py FOLDER [WORLD...] [--difficulty 1] [--splits SPLIT...]

Cost is a price list, as tokens would be: 1 for each call of the learner, played or not, and 10 for each call
of `planner`. When `planner` takes over, it pays 10 for each earlier step too. Processor time is given beside.

The learner and the policy learn from different `train` scenarios. The thresholds are the cheapest that keep
`VALIDATION_SHARE` of `planner`'s wins on `validation`. Each test split is then played once.
"""

import argparse
import json
import time
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from timing import table

import afield
from afield.agents.config import CoordinatorSettings
from afield.agents.coordinator import Watch, first_good_enough
from afield.agents.coordinator_policy import load_policy, opening_of

WORLDS = ("household", "navigation", "web")
PRICES = {"cheap": 1, "dear": 10}
REASONERS = {"cheap": "learner.npz", "dear": "planner"}
LEARNER_EPISODES = 1000
POLICY_EPISODES = 150
VALIDATION_EPISODES = 100
TEST_EPISODES = 100
VALIDATION_SHARE = 0.975
"""Half-way from the aim of 95% to all, since thresholds that are chosen on a sample flatter themselves."""
NEVER = 10_000
GRID = {
    "tolerance": (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 1),
    "patience": (5,),
    "min_confidence": (0, 0.1, 0.3),
    "max_steps": (40, NEVER),
}
RESAMPLES = 2000


class Outcome(NamedTuple):
    won: bool
    cost: float


def outcome_of(trace):
    assert not trace.error, trace.error
    return Outcome(trace.success, trace.graph.cost)


def agent_file(folder, options=tuple(PRICES), **settings):
    """Write a coordinator's TOML file. With a single option, it is that reasoner alone, with its price."""
    lines = ["[coordinator]", *(f"{key} = {value!r}" for key, value in settings.items())]
    lines += [
        f"options.{name} = {{ reasoner = '{REASONERS[name]}', price = {PRICES[name]} }}" for name in options
    ]
    (folder / "agent.toml").write_text("\n".join(lines))
    return folder / "agent.toml"


def escalation_in(trace, thresholds):
    """Return the step of the cheap option's episode at which the dear one would take over, or None.

    Also return whether the cheap option would have been called for that step.
    """
    watch = Watch(thresholds)
    for step, turn in enumerate(trace.steps):
        if watch.trouble():
            return step, False
        if watch.doubt(turn.notes):
            return step, True
        watch.see(turn.observation, bool(turn.refusal))
    return None, False


def try_thresholds(folder, scenarios):
    """Return the outcomes of each option alone, and then of each setting in the grid.

    Two settings that escalate at the same step play the same episode, so that episode is played only once.
    """
    alone = {name: afield.run(agent_file(folder, [name]), scenarios).traces for name in PRICES}
    models = load_policy(folder / "policy.json", list(PRICES)).options
    openings = [opening_of(trace.scenario.instruction, trace.observation) for trace in alone["cheap"]]
    chances = [{name: models[name].win_probability(opening) for name in PRICES} for opening in openings]

    @cache
    def escalated_at(episode, step):
        if step == 0:
            return outcome_of(alone["dear"][episode])
        agent = agent_file(folder, max_steps=step, patience=NEVER)
        return outcome_of(afield.run(agent, [scenarios[episode]]).traces[0])

    def outcome_with(thresholds, episode):
        if first_good_enough(chances[episode], thresholds.tolerance) == "dear":
            return outcome_of(alone["dear"][episode])
        step, was_called = escalation_in(alone["cheap"][episode], thresholds)
        if step is None:
            return outcome_of(alone["cheap"][episode])
        won, cost = escalated_at(episode, step)
        return Outcome(won, cost + was_called * PRICES["cheap"])

    tried = []
    for values in product(*GRID.values()):
        setting = dict(zip(GRID, values, strict=True))
        thresholds = CoordinatorSettings.model_construct(**setting)
        tried.append((setting, [outcome_with(thresholds, episode) for episode in range(len(scenarios))]))
    return {name: list(map(outcome_of, traces)) for name, traces in alone.items()}, tried


def choose_thresholds(folder, scenarios):
    """Return the cheapest setting that wins enough on validation. Print it, and the other best trade-offs."""
    alone, tried = try_thresholds(folder, scenarios)
    dear = np.sum(alone["dear"], axis=0)
    shares = [(*(np.sum(outcomes, axis=0) / dear), setting) for setting, outcomes in tried]
    frontier = []
    for wins, cost, setting in sorted(shares, key=lambda share: (share[1], -share[0])):
        if not frontier or wins > frontier[-1][0]:
            frontier.append((wins, cost, setting))
    chosen = next((setting for wins, _, setting in frontier if wins >= VALIDATION_SHARE), frontier[-1][2])

    rates = {name: f"{np.mean(outcomes, axis=0)[0]:.1%}" for name, outcomes in alone.items()}
    print(f"\nvalidation, where success alone: {rates}\n")
    rows = [
        (f"{wins:.1%}", f"{cost:.0%}", *map(str, setting.values()), "chosen" if setting is chosen else "")
        for wins, cost, setting in frontier
    ]
    table(("of planner's wins", "of its cost", *GRID, ""), *rows)
    return chosen


def shares_with_intervals(traces, baseline):
    """Return wins and cost as shares of the baseline's, with 95% intervals from resampling layouts."""
    totals = {}
    for trace, other in zip(traces, baseline, strict=True):
        layout = trace.scenario.layout_id
        totals[layout] = totals.get(layout, 0) + np.array([outcome_of(trace), outcome_of(other)])
    by_layout = np.array(list(totals.values()))
    resampled = np.random.default_rng(0).choice(by_layout, (RESAMPLES, len(by_layout))).sum(axis=1)
    lows, highs = np.percentile(resampled[:, 0] / resampled[:, 1], [2.5, 97.5], axis=0)
    mine, theirs = by_layout.sum(axis=0)
    return [
        f"{share:.1%} [{100 * low:.0f}, {100 * high:.0f}]"
        for share, low, high in zip(mine / theirs, lows, highs, strict=True)
    ]


def cost_of_calls(traces):
    """Return the episodes' cost if catching up were free."""
    return sum(trace.graph.costs.get(name, 0) for trace in traces for name in PRICES)


def share_of_structure(traces):
    """Return the share of the traces' bytes that the template and the notes of parts and costs take."""
    size = size_without = 0
    for trace in traces:
        line = trace.to_json()
        fields = json.loads(line)
        del fields["agent"]["template"]
        for step in fields["steps"]:
            for name in ("parts", "part_costs"):
                step["notes"].pop(name, None)
        size += len(line)
        size_without += len(json.dumps(fields))
    return 1 - size_without / size


def compare_agents(folder, scenarios, thresholds):
    """Play a test split with each option alone and with the coordinator, and yield a row for each."""
    agents = {
        "planner": {"options": ["dear"]},
        "learner": {"options": ["cheap"]},
        "coordinator": {"policy": "policy.json", **thresholds},
    }
    runs = {}
    for name, settings in agents.items():
        began = time.process_time()
        runs[name] = afield.run(agent_file(folder, **settings), scenarios)
        milliseconds = 1000 * (time.process_time() - began) / len(scenarios)
        traces = runs[name].traces
        played = [trace.graph.calls.keys() & PRICES.keys() for trace in traces]
        ways = [played.count(options) for options in ({"cheap"}, {"cheap", "dear"}, {"dear"})]
        yield (
            *(name, f"{runs[name].success_rate:.1%}"),
            f"{np.mean([trace.graph.cost for trace in traces]):.0f}",
            *shares_with_intervals(traces, runs["planner"].traces),
            f"{cost_of_calls(traces) / cost_of_calls(runs['planner'].traces):.0%}",
            *(f"{milliseconds:.0f}", " / ".join(map(str, ways)), f"{share_of_structure(traces):.0%}"),
        )
    bound = perfect_choice(runs["learner"].traces, runs["planner"].traces)
    yield ("a perfect choice", "", "", "", f"{bound:.1%}", "", "", "", "")


def perfect_choice(cheap, dear):
    """Return the share of the dear option's cost that is left if the cheap one gets all that it wins."""
    chosen = [one if one.success else other for one, other in zip(cheap, dear, strict=True)]
    return sum(trace.graph.cost for trace in chosen) / sum(trace.graph.cost for trace in dear)


def prepare(folder, generate):
    """Train the learner and the policy, and choose the thresholds, unless the folder has them already."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "policy.json").exists():
        training = generate("train", LEARNER_EPISODES + POLICY_EPISODES)
        afield.train(training[:LEARNER_EPISODES]).save(folder / REASONERS["cheap"])
        afield.learn_coordinator(agent_file(folder, policy="policy.json"), training[LEARNER_EPISODES:])
    if not (folder / "thresholds.json").exists():
        thresholds = choose_thresholds(folder, generate("validation", VALIDATION_EPISODES))
        (folder / "thresholds.json").write_text(json.dumps(thresholds))


def test(folder, generate, splits):
    thresholds = json.loads((folder / "thresholds.json").read_text())
    header = ("agent", "success", "cost", "of planner's wins", "of its cost", "without catching up")
    for split in splits:
        print(f"\n{split}, with {thresholds}\n")
        rows = compare_agents(folder, generate(split, TEST_EPISODES), thresholds)
        table((*header, "ms an episode", "cheap / escalated / dear", "structure's bytes"), *rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for what is learned and chosen, which a later run reuses")
    parser.add_argument("worlds", nargs="*", default=WORLDS)
    parser.add_argument("--difficulty", type=int, default=2)
    parser.add_argument("--splits", nargs="*", default=["environment"], help="the test splits, if any")
    arguments = parser.parse_args()
    for world in arguments.worlds:
        print(f"\n## {world}, difficulty {arguments.difficulty}")
        folder = arguments.folder / f"{world}-{arguments.difficulty}"
        generate = partial(afield.generate, world, difficulty=arguments.difficulty)
        prepare(folder, generate)
        test(folder, generate, arguments.splits)

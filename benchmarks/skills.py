"""What skills are worth on unseen layouts: the decisions that they save, and what they add to tree search.

python benchmarks/skills.py FOLDER decisions|search [--worlds household web] [--split environment]

The skills come from 200 `train` episodes of `planner`, with no model. They are kept in FOLDER for next time.
"""

import argparse
from contextlib import suppress
from itertools import product
from pathlib import Path
from statistics import fmean, stdev

import afield
from afield.agents.baselines import expert_advice
from afield.agents.macro_agent import Percept
from afield.agents.skills.calls import offered_calls, skill_named_in
from afield.agents.skills.performing import perform

BUDGETS = {"household": 1000, "web": 400}
"""The simulated steps of an episode, over all its searches. They were chosen on `validation`."""
SEARCHES = (2, 4)
EXPLORATIONS = (0.2, 1)
CALLS_JUDGED = 4


class Chooser:
    """A scripted stand-in for a model that always knows which skill to call. It sees the hidden state.

    It tries the offered calls on its copy of the environment. It gives the one that brings the expert's
    distance down the most, if that is by two or more, and otherwise the expert's next command.
    """

    privileged = True

    def reset(self, observation, info, seed):
        self.instruction = info["instruction"]
        self.limit = info["env"].scenario.max_steps

    def act(self, observation, info):
        env = info["env"]
        start = env.snapshot()
        plan = expert_advice(env).commands
        commands = [
            command for command in info["admissible_commands"] if not skill_named_in(command, info["skills"])
        ]
        percept = Percept(observation, "", commands)
        tried = []
        for command, call in offered_calls(info["skills"], self.instruction, percept).items():
            env.restore(start)
            progress = self.try_call(env, call, percept)
            if progress is not None:
                tried.append((progress, -env.moves_made, command, env.snapshot()))
        best, shortest = plan[0] if plan else "", len(plan) - 1
        for progress, _steps, command, snapshot in sorted(tried, key=lambda one: one[:3], reverse=True)[
            :CALLS_JUDGED
        ]:
            env.restore(snapshot)
            distance = 0 if progress > 1 else expert_advice(env).distance
            if distance is not None and distance < shortest and env.moves_made + distance <= self.limit:
                best, shortest = command, distance
        return best

    @staticmethod
    def try_call(env, call, percept):
        """Return the progress after the call, 2 if it wins, or None if it ends the episode otherwise."""
        progress = None
        commands = perform(call.skill, call.arguments, percept)
        with suppress(StopIteration):
            command = next(commands)
            while True:
                observation, _reward, terminated, truncated, info = env.step(command)
                if terminated or truncated:
                    return 2 if info["success"] else None
                progress = info["progress"]
                command = commands.send(Percept.of(observation, info))
        return progress


def library_of(folder, world):
    path = folder / f"{world}.json"
    if not path.exists():
        if not (folder / world).exists():
            afield.run("planner", afield.generate(world, split="train", count=200), out=folder / world)
        afield.learn_skills(folder / world, path)
    return path


def play(folder, scenarios, reasoner, library=None, **search):
    """Return the traces, in the scenarios' order."""
    lines = [f'reasoner = "{reasoner}"']
    if library:
        lines.append(f'skills = "{library.name}"')
    if search:
        lines += ["[search]", *(f"{key} = {value}" for key, value in search.items())]
    (folder / "agent.toml").write_text("\n".join(lines))
    traces = {trace.scenario.id: trace for trace in afield.run(folder / "agent.toml", scenarios).traces}
    assert not any(trace.error for trace in traces.values()), {trace.error for trace in traces.values()}
    return [traces[scenario.id] for scenario in scenarios]


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def won(traces):
    return fmean(trace.success for trace in traces)


def compare(world, name, without, with_skills):
    """Print success, and the decisions and steps in the episodes that both agents won."""
    pairs = [pair for pair in zip(without, with_skills, strict=True) if pair[0].success and pair[1].success]
    before, after = (fmean(pair[side].decisions for pair in pairs) for side in (0, 1))
    steps = " to ".join(f"{fmean(len(pair[side].steps) for pair in pairs):.1f}" for side in (0, 1))
    gains = [100 * (new.success - old.success) for old, new in zip(without, with_skills, strict=True)]
    gain = f"{fmean(gains):+.0f} ± {1.96 * stdev(gains) / len(gains) ** 0.5:.0f}"
    success = f"{won(without):.0%} to {won(with_skills):.0%}"
    row(
        world,
        name,
        success,
        gain,
        len(pairs),
        f"{before:.1f} to {after:.1f}",
        f"{1 - after / before:.0%}",
        steps,
    )


def decisions(folder, world, scenarios):
    chosen = play(folder, scenarios, "__main__:Chooser", library_of(folder, world))
    compare(world, "`oracle`, then the chooser", play(folder, scenarios, "oracle"), chosen)


def search(folder, world, scenarios):
    """Choose the settings of each agent on `validation`, from the same four, and then play the scenarios."""
    validation = afield.generate(world, split="validation", count=50)
    grid = [
        {"simulations": BUDGETS[world] // searches, "searches": searches, "exploration": exploration}
        for searches, exploration in product(SEARCHES, EXPLORATIONS)
    ]
    runs = []
    for library in (None, library_of(folder, world)):
        scores = [won(play(folder, validation, "mcts", library, **settings)) for settings in grid]
        best = grid[scores.index(max(scores))]
        print(f"{world}, {'with' if library else 'without'} skills, on validation: {scores}; chosen: {best}")
        runs.append(play(folder, scenarios, "mcts", library, **best))
    compare(world, f"`mcts`, {BUDGETS[world]} steps", *runs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("measure", choices=["decisions", "search"])
    parser.add_argument("--worlds", nargs="+", choices=list(BUDGETS), default=list(BUDGETS))
    parser.add_argument("--split", default="environment")
    parser.add_argument("--count", type=int, default=150)
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    measure = {"decisions": decisions, "search": search}[given.measure]
    row("world", "agent", "won", "points gained", "won by both", "decisions", "fewer", "steps")
    for world in given.worlds:
        scenarios = afield.generate(world, split=given.split, count=given.count)
        measure(given.folder, world, scenarios)


if __name__ == "__main__":
    main()

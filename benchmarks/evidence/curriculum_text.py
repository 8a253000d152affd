"""Two ways to train the built-in text learner on a curriculum, with every step of the environment counted."""

from typing import NamedTuple

from afield.agents.learner.agent import Demonstrated
from afield.envs.env import Env
from afield.training.cloning import Trainer

ROUND = 16
"""Scenarios between one update of the learner and the next."""


class Played(NamedTuple):
    won: bool
    steps: list[Demonstrated]
    moves: int
    """The environment's steps. In navigation, one command can make several."""


def play(learner, scenario, seed, max_steps=None):
    """Let the learner play one episode."""
    env = Env(scenario.world, view="text", scenarios=[scenario], max_steps=max_steps)
    observation, info = env.reset()
    agent = learner()
    agent.reset(observation, info, seed)
    steps = []
    states = [env.state_key()]
    while True:
        command = agent.act(observation, info).action
        steps.append(Demonstrated(observation, info["admissible_commands"], command))
        observation, _, terminated, truncated, info = env.step(command)
        states.append(env.state_key())
        if terminated or truncated:
            return Played(info["success"], with_loops_marked(steps, states), env.moves_made)


def with_loops_marked(steps, states):
    """Mark as detours, which are not imitated, the steps that only led back to an earlier state."""
    last_visit = {state: position for position, state in enumerate(states[:-1])}
    needed = set()
    position = 0
    while position < len(steps):
        position = last_visit[states[position]]
        needed.add(position)
        position += 1
    return [Demonstrated(*step[:3], position not in needed) for position, step in enumerate(steps)]


class Recordings:
    """A teacher that shows episodes which were played before."""

    name = "recordings"

    def __init__(self, steps_by_id):
        self._steps_by_id = steps_by_id

    def demonstrate(self, scenario):
        return self._steps_by_id[scenario.id]


def from_own_wins(curriculum, seed, max_steps):
    """Train on the learner's own wins, with no teacher. Yield it and the steps so far, each round."""
    trainer = Trainer(seed=seed)
    spent = 0
    while True:
        scenarios = curriculum.sample(ROUND)
        episodes = {one.id: play(trainer.learner, one, seed + spent, max_steps) for one in scenarios}
        curriculum.update(list(episodes), [episode.won for episode in episodes.values()])
        spent += sum(episode.moves for episode in episodes.values())
        trainer.teacher = Recordings({key: episode.steps for key, episode in episodes.items()})
        trainer.teach(one for one in scenarios if episodes[one.id].won)
        yield trainer.learner, spent


def from_a_teacher(curriculum, seed, max_steps):
    """Train on the default teacher's episodes. Yield the learner and the steps so far, each round.

    Below a ladder's top rung, the learner first plays each scenario, so that the ladder can judge it. Those
    steps count too. `uniform` needs none.
    """
    trainer = Trainer(seed=seed)
    teacher = trainer.teacher
    spent = 0
    while True:
        scenarios = curriculum.sample(ROUND)
        if curriculum.rung < curriculum.top_rung:
            episodes = [play(trainer.learner, one, seed + spent, max_steps) for one in scenarios]
            curriculum.update([one.id for one in scenarios], [episode.won for episode in episodes])
            spent += sum(episode.moves for episode in episodes)
        shown = {one.id: teacher.demonstrate(one) for one in scenarios}
        spent += sum(map(len, shown.values()))  # In the household, each command is one step.
        trainer.teacher = Recordings(shown)
        trainer.teach(scenarios)
        yield trainer.learner, spent

"""Behaviour cloning: trains a learner on a teacher's episodes."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from copy import deepcopy
from itertools import islice

import numpy as np

from ..agents.learner.agent import choices_in, learn_templates
from ..agents.learner.learner import Learner, Training
from ..agents.learner.network import Choice
from ..agents.sources import Description
from ..core.checks import MAX_SEED, whole_number
from ..core.errors import InputError
from ..envs.scenario import Scenario, each_scenario
from ..scenarios.ontology import is_test, source_split
from ..scenarios.suites.frozen import refuse_if_frozen
from .teachers import WITNESS, Teacher

EPOCHS = 15
MAX_EPOCHS = 1000
_EPISODES_AT_ONCE = 1000
"""How many episodes are held as text at one time. After that they are kept as numbers, which are smaller."""


def train(
    scenarios: Iterable[Scenario],
    *,
    teacher: Description = WITNESS,
    start: Learner | None = None,
    epochs: int = EPOCHS,
    seed: int = 0,
    include: Collection[str] = (),
) -> Learner:
    """Train an agent that knows no world to imitate a teacher, from the text view alone.

    Args:
        scenarios: What the teacher plays, once each. Episodes that it loses are left out.
        teacher: "witness", for each scenario's stored solution, or any agent that `afield.run` takes.
        start: A learner to go on from, which is left as it is.
        epochs: How many times the learner goes through the episodes.
        seed: The same seed and arguments give the same learner.
        include: Test splits to train on all the same. The learner's name in results then says so.

    Returns:
        The trained learner.

    Raises:
        InputError: If a scenario is of a test split that is not included, or the teacher wins no episode.
    """
    trainer = Trainer(deepcopy(start), teacher=teacher, epochs=epochs, seed=seed, include=include)
    if not trainer.teach(scenarios):
        message = f"there is nothing to learn from: the teacher {trainer.teacher.name} won no episode"
        error = trainer.teacher.last_error
        raise InputError(f"{message}. Its last error was {error}" if error else message)
    return trainer.learner


class Trainer:
    """Teaches a learner batch after batch of scenarios. The arguments are those of `train`.

    With each batch it rehearses as many steps from the earlier ones, so that the learner does not forget.
    """

    def __init__(
        self,
        learner: Learner | None = None,
        *,
        teacher: Description = WITNESS,
        epochs: int = EPOCHS,
        seed: int = 0,
        include: Collection[str] = (),
    ) -> None:
        self.learner = learner or Learner()
        """The learner, which `teach` changes in place."""
        self.teacher = Teacher(teacher, whole_number("seed", seed, 0, MAX_SEED))
        self._epochs = whole_number("epochs", epochs, 1, MAX_EPOCHS)
        self._included = {split.lower() for split in ([include] if isinstance(include, str) else include)}
        self._rng = np.random.default_rng(seed)
        self._earlier_choices: list[Choice] = []

    def teach(self, scenarios: Iterable[Scenario]) -> int:
        """Train on the teacher's episodes of these scenarios, and return how many it won."""
        choices: list[Choice] = []
        sources: Counter[tuple[str, str, bool]] = Counter()
        remaining = each_scenario(scenarios)
        while batch := list(islice(remaining, _EPISODES_AT_ONCE)):
            choices += self._choices_in(batch, sources)

        order = []
        for _ in range(self._epochs):
            order += self._shuffled([*choices, *self._rehearsed(len(choices))])
        self.learner.network.fit(order, self._rng)
        self._earlier_choices += choices
        teacher = self.teacher.name
        self.learner.record(
            [
                Training(world=world, split=split, teacher=teacher, is_test=for_testing, episodes=count)
                for (world, split, for_testing), count in sources.items()
            ]
        )
        return sources.total()

    def _choices_in(self, scenarios: list[Scenario], sources: Counter[tuple[str, str, bool]]) -> list[Choice]:
        """Return the choices in the teacher's won episodes, and count each such episode in `sources`."""
        for scenario in scenarios:
            self._refuse_a_test(scenario)
        learner = self.learner
        episodes = []
        for scenario in scenarios:
            episode = self.teacher.demonstrate(scenario)
            if episode:
                episodes.append(episode)
                learn_templates(episode, learner.templates)
                sources[scenario.world, source_split(scenario), is_test(scenario)] += 1
        choices: list[Choice] = []
        for episode in episodes:
            choices += choices_in(episode, learner.network, learner.templates)
        return choices

    def _refuse_a_test(self, scenario: Scenario) -> None:
        refuse_if_frozen(scenario)
        split = source_split(scenario)
        if is_test(scenario) and split not in self._included:
            raise InputError(
                f"scenario {scenario.id} is of the split '{split}', which is for testing; "
                f"to train on it all the same, name it: --include {split}"
            )

    def _rehearsed(self, count: int) -> list[Choice]:
        earlier = self._earlier_choices
        drawn = self._rng.choice(len(earlier), min(count, len(earlier)), replace=False)
        return [earlier[index] for index in drawn]

    def _shuffled(self, choices: Sequence[Choice]) -> list[Choice]:
        return [choices[index] for index in self._rng.permutation(len(choices))]

"""One ReAct-style loop over whichever `get_environment` is named. It prints its transcripts as JSON.

python benchmarks/alfworld_loop.py MODULE GAMES_FOLDER
"""

import json
import sys
from contextlib import redirect_stdout
from importlib import import_module
from random import Random


def configuration(folder):
    return {
        "dataset": {
            "data_path": folder,
            "eval_ood_data_path": folder,
            "num_train_games": -1,
            "num_eval_games": -1,
        },
        "env": {
            "task_types": [1, 2, 3, 4, 5, 6],
            "expert_type": "handcoded",
            "domain_randomization": False,
            "goal_desc_human_anns_prob": 0,
        },
        "general": {"training_method": "dagger"},
        "dagger": {"training": {"max_nb_steps_per_episode": 50}},
    }


def decide(random, first_observation, admissible):
    """Stands in for a model: it thinks aloud, makes mistakes, and prefers what the task names."""
    if random.random() < 0.1:
        return random.choice(["think: where could it be?", "take apple", f" {admissible[0]} "])
    named = [word for word in first_observation.rpartition(":")[2].strip(" .").split() if len(word) > 2]
    fitting = [one for one in admissible if one.split()[0] in ("take", "use") and one.split()[1] in named]
    fitting += [one for one in admissible if one.startswith("move") and one.split()[-2] == named[-1]]
    fitting += [one for one in admissible if one.startswith("open")]
    return random.choice(fitting or [one for one in admissible if one.startswith("go to")] or admissible)


def transcripts(base, batch_size, resets, seed):
    env, random, turns = base.init_env(batch_size=batch_size), Random(seed), []
    env.seed(seed)
    for _ in range(resets):
        turns.append(turn := env.reset())
        firsts, dones = turn[0], [False]
        while not all(dones):
            commands = [
                decide(random, *both) for both in zip(firsts, turn[-1]["admissible_commands"], strict=True)
            ]
            turns.append(turn := env.step(commands))
            dones = turn[2]
    env.close()
    return [[*turn[:-1], sorted(turn[-1].items())] for turn in turns]


if __name__ == "__main__":
    with redirect_stdout(sys.stderr):
        get_environment = import_module(sys.argv[1]).get_environment
        base = get_environment("AlfredTWEnv")(
            configuration(sys.argv[2]), train_eval="eval_out_of_distribution"
        )
        turns = transcripts(base, 1, base.num_games + 2, 7) + transcripts(base, 3, 1, 8)
    # The reprs tell a tuple from a list, and 0 from False.
    print(
        json.dumps(
            {
                "turns": list(map(repr, turns)),
                "wins": sum(sum(turn[1]) for turn in turns if len(turn) == 4 and len(turn[1]) == 1),
            }
        )
    )

"""One ReAct-style loop over whichever `get_environment` is named. It prints its transcripts as JSON.

python benchmarks/alfworld_loop.py MODULE GAMES_FOLDER
"""

import json
import sys
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path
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


def decide(random, script, admissible):
    """Stands in for a model: it thinks aloud and makes mistakes, and else follows a script or wanders."""
    if random.random() < 0.2:
        return random.choice(["think: where could it be?", "take apple", " look ", "inventory"])
    return script.pop(0) if script else random.choice(admissible)


def transcripts(base, batch_size, resets, seed, scripts):
    env, random, turns = base.init_env(batch_size=batch_size), Random(seed), []
    env.seed(seed)
    for _ in range(resets):
        turns.append(turn := env.reset())
        plans, dones = [list(scripts.get(game, ())) for game in turn[-1]["extra.gamefile"]], [False]
        while not all(dones):
            commands = [
                decide(random, *both) for both in zip(plans, turn[-1]["admissible_commands"], strict=True)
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
        scripts = json.loads(Path(sys.argv[2], "scripts.json").read_text())
        turns = transcripts(base, 1, base.num_games + 2, 7, scripts) + transcripts(base, 3, 1, 8, scripts)
    wins = sum(turn[1] == (1,) for turn in turns)
    print(json.dumps({"turns": list(map(repr, turns)), "wins": wins}))  # A repr tells 0 from False.

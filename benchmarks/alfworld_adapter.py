"""Holds `afield.integrations.alfworld` to the real ALFWorld, and measures its memory and its threads.

python benchmarks/alfworld_adapter.py GAMES_FOLDER PYTHON_WITH_ALFWORLD
"""

import json
import resource
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from alfworld_loop import configuration, transcripts
from timing import table

import afield
from afield.integrations.alfworld import get_environment

GAMES = 8


def both_transcripts(games, peer):
    with TemporaryDirectory() as folder:
        for game in Random(0).sample(sorted(Path(games).rglob("game.tw-pddl")), GAMES):
            (copy := Path(folder, *game.parts[-3:-1])).mkdir(parents=True)
            shutil.copyfile(game, copy / game.name)
            # ALFWorld skips a game that has no such file, and reads only this from it.
            (copy / "traj_data.json").write_text(
                json.dumps({"task_type": copy.parent.name.partition("-")[0]})
            )
        scripted = sorted(Path(folder).rglob("game.tw-pddl"))[2:]  # The others run into the step limit.
        scripts = {str(game): afield.load_scenarios(game)[0].witness for game in scripted}
        Path(folder, "scripts.json").write_text(json.dumps(scripts))
        loop = Path(__file__).with_name("alfworld_loop.py")
        sides = (peer, "alfworld.agents.environment"), (sys.executable, "afield.integrations.alfworld")
        return [
            json.loads(subprocess.check_output([python, loop, module, folder])) for python, module in sides
        ]


def megabytes_for_rollouts(games):
    """The whole process's peak, with 128 workers as verl-agent makes them, the expert included."""
    base, random = get_environment("AlfredTWEnv")(configuration(games), "train"), Random(0)
    envs = [base.init_env(batch_size=1) for _ in range(128)]
    for seed, env in enumerate(envs):
        env.seed(seed)
        infos = env.reset()[-1]
        for _ in range(3):
            infos = env.step([random.choice(infos["admissible_commands"][0])])[-1]
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def same_in_threads(games):
    base = get_environment("AlfredTWEnv")(configuration(games), "eval_out_of_distribution")
    with ThreadPoolExecutor(64) as pool:
        threaded = list(pool.map(lambda seed: transcripts(base, 1, 2, seed, {}), range(64)))
    return sum(turns == transcripts(base, 1, 2, seed, {}) for seed, turns in enumerate(threaded))


if __name__ == "__main__":
    games, peer = sys.argv[1:]
    megabytes, threads = megabytes_for_rollouts(games), same_in_threads(games)
    theirs, ours = both_transcripts(games, peer)
    same = sum(one == other for one, other in zip(theirs["turns"], ours["turns"], strict=False))
    table(
        ("measure", "result"),
        ("Turns identical to ALFWorld's", f"{same} of {len(theirs['turns'])}, with {theirs['wins']} wins"),
        ("128 live rollouts, whole process", f"{megabytes:.0f} MB"),
        ("Threads that give their serial transcripts", f"{threads} of 64"),
    )

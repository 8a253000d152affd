"""Times the real ALFWorld on the games given, and prints JSON. It runs in a Python that has `alfworld`."""

import json
import random
import sys
import time

import textworld
import textworld.gym
from alfworld.agents.environment.alfred_tw_env import AlfredDemangler, AlfredInfos

games = sys.argv[1:]
chance = random.Random(0)
loading = stepping = steps = 0
for game in games:
    # As AlfredTWEnv.init_env makes it, less the subprocess.
    infos = textworld.EnvInfos(won=True, admissible_commands=True, extras=["gamefile"])
    env_id = textworld.gym.register_games(
        [game], infos, max_episode_steps=50, wrappers=[AlfredDemangler(), AlfredInfos]
    )
    env = textworld.gym.make(env_id)
    start = time.perf_counter()
    _, info = env.reset()
    loaded, done = time.perf_counter(), False
    while not done:
        _, _, done, info = env.step(chance.choice(info["admissible_commands"]))
        steps += 1
    loading += loaded - start
    stepping += time.perf_counter() - loaded
print(
    json.dumps(
        {"load": loading / len(games), "steps": steps / (loading + stepping), "bare": steps / stepping}
    )
)

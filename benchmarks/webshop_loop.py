"""Prints what a WebShop does on fixed random episodes, so that the real one's can be compared with afield's.

python webshop_loop.py web_agent_site.envs|afield.integrations.webshop DATA_FOLDER
"""

import json
import random
import sys
from importlib import import_module

EPISODES = 100
MAX_STEPS = 15


def play(env, session):
    rng = random.Random(session)
    page, _ = env.reset(session=session)
    print(json.dumps([session, page]))
    for _ in range(MAX_STEPS):
        available = env.get_available_actions()
        if available["has_search_bar"]:
            action = f"search[{' '.join(rng.choices(env.instruction_text.split(), k=6))}]"
        else:
            action = f"click[{rng.choice(sorted(available['clickables']))}]"
        page, reward, done, _ = env.step(action)
        print(json.dumps([action, None if done else page, float(reward), done]))
        if done:
            return


if __name__ == "__main__":
    module, folder = sys.argv[1:]
    make_env = import_module(module).WebAgentTextEnv
    random.seed(0)  # WebShop draws its prices from this stream.
    env = make_env(
        observation_mode="text",
        file_path=f"{folder}/items_shuffle_1000.json",
        attr_path=f"{folder}/items_ins_v2_1000.json",
        num_products=1000,
        human_goals=0,
    )
    for session in range(EPISODES):
        play(env, session)

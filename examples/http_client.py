"""Plays eight episodes at random through the JSON API of `afield serve`: python http_client.py [ADDRESS]."""

import json
import os
import random
import sys
from urllib.request import Request, urlopen

ADDRESS = sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:8000"
HEADERS = {"Content-Type": "application/json", "Authorization": f"Bearer {os.getenv('AFIELD_TOKEN', '')}"}


def batch(call, requests):
    """Make one of the API's calls, such as "step", for several sessions at once. Return the replies."""
    url = f"{ADDRESS.rstrip('/')}/v1/batch/{call}"
    with urlopen(Request(url, json.dumps(requests).encode(), HEADERS)) as reply:
        return json.load(reply)


def choose(turn):
    """Return the request for a random admissible command."""
    return {"session": turn["session"], "action": random.choice(turn["info"]["admissible_commands"])}


turns = batch("create", [{"world": "household", "seed": seed, "max_steps": 20} for seed in range(8)])
while turns:
    turns = batch("step", [choose(turn) for turn in turns])
    over = [turn for turn in turns if turn["terminated"] or turn["truncated"]]
    for turn in over:
        print(turn["info"]["scenario_id"], "won" if turn["info"]["success"] else "not won")
    batch("close", [{"session": turn["session"]} for turn in over])
    turns = [turn for turn in turns if turn not in over]

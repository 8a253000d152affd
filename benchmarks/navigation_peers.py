"""Times one peer on one level with its own generator, and prints JSON. It runs in a Python that has the peer.

python navigation_peers.py envpool|xland LEVEL
"""

import itertools
import json
import sys

import numpy as np
from timing import rate

BATCH = 1024


def envpool(level):
    import envpool

    envs = envpool.make_gymnasium(level, num_envs=BATCH, num_threads=1, seed=0)
    envs.reset()
    actions = itertools.cycle(np.random.default_rng(0).integers(7, size=(64, BATCH), dtype=np.int32))
    return {
        "steps": rate(lambda: len(envs.step(next(actions))[1]), rounds=3),
        "fresh": rate(lambda: envs.reset() and BATCH, rounds=3, seconds=0.5),
    }


def xland(level):
    """A hundred steps are compiled into one call, which is how it is used at its fastest."""
    import jax
    import xminigrid
    from xminigrid.wrappers import GymAutoResetWrapper

    env, parameters = xminigrid.make(level.removesuffix("-v0"))
    env = GymAutoResetWrapper(env)
    keys = jax.random.split(jax.random.key(0), BATCH)
    reset, step = jax.jit(jax.vmap(env.reset, (None, 0))), jax.vmap(env.step, (None, 0, 0))
    actions = jax.random.randint(keys[0], (100, BATCH), 0, env.num_actions(parameters))

    @jax.jit
    def roll(moment):
        return jax.lax.scan(
            lambda now, action: (after := step(parameters, now, action), after.observation), moment, actions
        )

    moments = [reset(parameters, keys)]

    def hundred_steps():
        moments[0], _ = jax.block_until_ready(roll(moments[0]))
        return actions.size

    return {
        "steps": rate(hundred_steps, rounds=3, seconds=0.5),
        "fresh": rate(
            lambda: jax.block_until_ready(reset(parameters, keys)) and BATCH, rounds=3, seconds=0.5
        ),
    }


print(json.dumps({"envpool": envpool, "xland": xland}[sys.argv[1]](sys.argv[2])))

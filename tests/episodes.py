"""Small scenarios of every world, each with a shortest plan that was worked out by hand."""

import gymnasium as gym
from offices import call, task
from shops import socks

import afield
from afield.core.registry import lookup
from support import FLAT_PLAN, LAMPS, flat, lamps, site

WORLDS = ["household", "navigation", "web", "office", "webshop", "pddl"]
DONE = "send_msg_to_user('done')"
_SMASH = "(:action smash :precondition (fuse) :effect (not (fuse)))\n(:action power :precondition (fuse)"
FUSED = LAMPS.replace("(powered) (bright)", "(powered) (fuse) (bright)").replace(
    "(:action power :precondition (not (powered))", _SMASH
)


def solved(world):
    """A scenario, and the plan."""
    if world == "household":
        return flat(), FLAT_PLAN
    if world == "navigation":
        return afield.from_ascii("######\n#>..G#\n#.~..#\n######"), ["go forward"] * 3
    if world == "web":
        plan = ["click('6')", "select_option('11', 'Large')", "click('14')", DONE]
        return site('link "Home" do go "home"', witness=plan), plan
    if world == "office":
        deletion = task(call("board.delete_task", id="t2"), instruction="delete Tidy.", interface="screen")
        return deletion, list(deletion.witness)  # Open the board, the task and the form; confirm; and say so.
    if world == "webshop":
        return socks(), ["search[warm socks]", "click[b01]", "click[red]", "click[large]", "click[buy now]"]
    problem = lamps(2).replace("(at l0)", "(at l0) (fuse)")
    env = gym.make("afield/Pddl-v0", domain=FUSED, problem=problem).unwrapped
    env.reset()
    return env.scenario, ["(flip l0)", "(walk l0 l1)", "(flip l1)", "(power)"]


def recorded(scenario, actions, **arguments):
    """The trace of these actions, which are commands or `afield.Step`s."""
    env = afield.RecordTraces(gym.make(lookup(scenario.world).env_id, scenarios=[scenario], **arguments))
    env.reset()
    for action in actions:
        env.step(action)
    env.close()
    return env.traces[0]

"""The agent of the stored runs. They go on only while its code stays the same."""

import afield


def steady(observation, info):
    return afield.Step(
        "go forward" if "go forward" in info["admissible_commands"] else "turn right", tokens=7
    )

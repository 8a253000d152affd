"""The examples that extend afield from outside the package can be evaluated and won."""

import json

import pytest

from servers import AFIELD, run
from support import ROOT


@pytest.mark.parametrize(
    ("arguments", "task"),
    [
        ("web --set content=observatory.toml --set domains=observatory", '"domain": "observatory"'),
        ("household --set content=tuning.toml --set tasks=prepare_duet", '"task": "prepare_duet"'),
        ("shunting --load shunting.py", '"shunting"'),
    ],
)
@pytest.mark.slow
def test_the_oracle_wins_every_split(arguments, task):
    options = ["--agent=oracle", "--episodes=2", "--json"]
    printed = run(*AFIELD, "evaluate", *arguments.split(), *options, folder=ROOT / "examples")
    assert json.loads(printed)["success_rate"] == 1 and task in printed

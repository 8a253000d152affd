"""What `help()` and an editor say of parameters and settings agrees with the models that check them."""

import ast
import inspect
import re
import subprocess
import sys
from typing import get_args, get_overloads

import pytest

import afield
from afield.core.registry import lookup
from afield.scenarios.curricula.curriculum import STRATEGIES

WORLDS = ["household", "navigation", "web", "office"]


def listed_defaults(function, heading):
    """The `name=default` pairs in the list that follows a heading in a function's docstring."""
    paragraphs = inspect.getdoc(function).split("\n\n")
    [position] = [number for number, text in enumerate(paragraphs) if text.startswith(heading)]
    entries = re.findall(r"^- (`.+?`): \w", paragraphs[position + 1], re.MULTILINE)
    pairs = re.findall(r"`(\w+)=(.+?)`", " ".join(entries))
    return {name: ast.literal_eval(default) for name, default in pairs}


def defaults_of(model):
    return {name: field.default for name, field in model.model_fields.items()}


def parameters_type(world):
    return lookup(world).load("generator").parameters_type


@pytest.mark.parametrize("world", WORLDS)
def test_help_lists_each_parameter_of_a_world_with_its_default(world):
    common = listed_defaults(afield.generate, "Parameters of every built-in world")
    own = listed_defaults(afield.generate, f"Parameters of `{world}`")
    assert common | own == {"view": "text", **defaults_of(parameters_type(world))}


@pytest.mark.parametrize("world", WORLDS)
def test_a_worlds_overload_has_a_keyword_for_each_parameter(world):
    hints = [overload.__annotations__ for overload in get_overloads(afield.generate)]
    [unpacked] = [hint["parameters"] for hint in hints if get_args(hint["world"]) == (world,)]
    [keywords] = get_args(unpacked)
    assert keywords.__optional_keys__ == {"view", *parameters_type(world).model_fields}


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_help_lists_each_setting_of_a_strategy_with_its_default(strategy):
    listed = listed_defaults(afield.curriculum, f"Settings of `{strategy}`")
    assert listed == defaults_of(STRATEGIES[strategy].settings_type)


def test_help_on_generate_does_not_load_numba():
    code = "import sys, afield; help(afield.generate); print('numba' in sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert "`clutter=" in printed
    assert printed.split()[-1] == "False"

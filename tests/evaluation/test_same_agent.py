"""A stopped run resumes only with the agent that began it."""

import os
import subprocess
import sys
import threading
from functools import partial
from importlib import import_module, invalidate_caches

import numpy as np
import pytest

import afield
from afield.scenarios.household.generator import HomeGenerator
from servers import needs
from support import flat, refused

HOMES = [flat(instruction=word, max_steps=1) for word in "abc"]


def begin(agent, folder, **options):
    afield.run(agent, HOMES[:1], out=folder / "run", **options)


def go_on(agent, folder, **options):
    return afield.run(agent, HOMES, out=folder / "run", **options)


def bound(value, observation, info):
    return "look"


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file of the user's, and forgets their modules, as a new process would."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write_file(name, text):
        (tmp_path / name).write_text(text)
        invalidate_caches()
        for module in ("mine", "words"):
            sys.modules.pop(module, None)

    return write_file


AGENTS = {
    "a constant": "WORD = '{word}'\ndef act(observation):\n    return WORD",
    "a helper": "def say():\n    return '{word}'\ndef act(observation):\n    return say()",
    "a default": "def act(observation, info, word='{word}'):\n    return word",
    "another module": "import words\ndef act(observation):\n    return getattr(words, 'WORD')",
    "a late import": "def act(observation):\n    from words import WORD\n    return WORD",
    "a file read late": "from pathlib import Path\ndef act(_):\n    return Path('word.txt').read_text()",
    "a file in a folder": (
        "from pathlib import Path\nFOLDER = Path(__file__).parent / 'prompts'\n"
        "def act(_):\n    return next(FOLDER.iterdir()).read_text()"
    ),
    "a docstring": (
        "class act:\n    '{word}'\n    def reset(self, *_): ...\n"
        "    def act(self, *_):\n        return self.__doc__"
    ),
    "a word beside a clock and a console": (
        "import time, rich.console\nBEGAN, CONSOLE = time.time(), rich.console.Console()\n"
        "def act(_):\n    CONSOLE.print(time.time() - BEGAN)\n    return '{word}'"
    ),
    "a cached helper": (
        "import functools\n@functools.cache\ndef say():\n    return '{word}'\n"
        "def act(observation):\n    return say()"
    ),
    "a base class": (
        "class Base:\n    word = '{word}'\n    def reset(self, *_): ...\n"
        "class act(Base):\n    def act(self, *_):\n        return self.word"
    ),
    "what a fresh one loads": (
        "import time, random, uuid\n"
        "class act:\n    def __init__(self):\n"
        "        self.began, self.id, self.random = time.time_ns(), uuid.uuid4(), random.Random()\n"
        "        with open('word' + chr(46) + 'txt') as file:\n            self.word = file.read()\n"
        "    def reset(self, *_): ...\n    def act(self, *_):\n        return self.word"
    ),
}


@pytest.mark.parametrize("part", AGENTS)
def test_an_agent_is_another_once_any_part_of_it_has_changed(write, tmp_path, part):
    def saying(word):
        write("words.py", f"WORD = '{word}'")
        write("word.txt", word)
        (tmp_path / "prompts").mkdir(exist_ok=True)
        write("prompts/SYSTEM", word)
        write("mine.py", AGENTS[part].format(word=word))
        return "mine:act"

    begin(saying("look"), tmp_path)
    with refused("code or arguments of the agent differ"):
        go_on(saying("wait"), tmp_path)
    assert [trace.steps[0].action for trace in go_on(saying("look"), tmp_path).traces] == ["look"] * 3


def test_a_comment_or_a_variable_that_the_agent_does_not_use_changes_nothing(write, tmp_path):
    write("mine.py", "OTHER = 1\ndef act(observation):\n    return 'look'")
    begin("mine:act", tmp_path)
    write("mine.py", "OTHER = 2\n\ndef act(observation):\n    # Why not?\n    return 'look'")
    assert len(go_on("mine:act", tmp_path).traces) == 3


class Model:
    def __init__(self, weight):
        self.weights = np.zeros(10_000)
        self.weights[5000] = weight
        self.lock, self.itself = threading.Lock(), self


def network(weight):
    needs("torch", "torch")
    torch = import_module("torch")
    layer = torch.nn.Linear(100, 100)
    for parameter in layer.parameters():
        torch.nn.init.zeros_(parameter)
    layer.weight.data[50, 50] = weight
    return layer


def client(port):
    needs("llm", "openai")
    return import_module("openai").OpenAI(base_url=f"http://127.0.0.1:{port}/v1", api_key="none")


@pytest.mark.parametrize("make", [lambda weight: Model(weight).weights, Model, network, client])
def test_a_bound_array_or_model_counts_by_all_of_its_contents(tmp_path, make):
    begin(partial(bound, make(1)), tmp_path)
    with refused("code or arguments of the agent differ"):
        go_on(partial(bound, make(2)), tmp_path)
    assert len(go_on(partial(bound, make(1)), tmp_path).traces) == 3


WITH_A_SET = """
import functools, sys, afield
def act(words, observation, info):
    return "look" if observation in {"up", "down", "left"} else min(words)
homes = afield.generate("household", count=int(sys.argv[1]), rooms=1)
words = dict.fromkeys(set("abcdefgh"), set("abcdefgh"))
afield.run(functools.partial(act, words), homes, max_steps=1, out="run")
"""


@pytest.mark.slow
def test_an_agent_with_a_set_is_the_same_in_another_process(tmp_path):
    for count in ("1", "2"):
        env = os.environ | {"PYTHONHASHSEED": count}
        subprocess.run([sys.executable, "-c", WITH_A_SET, count], cwd=tmp_path, env=env, check=True)
    assert len(afield.load_run(tmp_path / "run").traces) == 2


class Sealed:
    def __reduce__(self):
        raise TypeError("as a compiled library's object would")


def test_an_agent_that_cannot_be_looked_into_goes_on_only_when_told(tmp_path):
    agent = partial(bound, Sealed())
    begin(agent, tmp_path)
    with refused("cannot tell that the agent is the same: it holds a .*Sealed"):
        go_on(agent, tmp_path)
    assert len(go_on(agent, tmp_path, same_agent=True).traces) == 3


def test_a_configuration_attribute_stands_for_what_cannot_be_looked_into(tmp_path):
    def agent_of(checkpoint):
        agent = partial(bound, Sealed())
        agent.configuration = checkpoint
        return agent

    begin(agent_of("first"), tmp_path)
    with refused("the agent differ"):
        go_on(agent_of("second"), tmp_path)
    assert len(go_on(agent_of("first"), tmp_path).traces) == 3


def test_an_agent_whose_memory_has_changed_is_another(tmp_path):
    memory = afield.Memory(tmp_path / "memory.db")
    begin("planner", tmp_path, memory=memory)
    number = memory.insert("prior", "fridge", about="apple", place="household")
    with refused("its memory"):
        go_on("planner", tmp_path, memory=memory)
    memory.delete(number)
    assert len(go_on("planner", tmp_path, memory=memory).traces) == 3


def test_a_run_of_an_older_generator_reports_and_says_why_it_cannot_go_on(tmp_path, monkeypatch):
    begin("random", tmp_path)
    monkeypatch.setattr(HomeGenerator, "version", HomeGenerator.version + 1)
    with refused("cannot resume. It began with version . of the household generator"):
        go_on("random", tmp_path, same_agent=True)
    assert afield.load_run(tmp_path / "run").report().summary()["episodes"] == 1

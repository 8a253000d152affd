"""Generated sites as tasks of the real BrowserGym package, in Chromium."""

import re
import shutil
from contextlib import closing
from pathlib import Path

import gymnasium as gym
import pytest
from browsergym.core import _get_global_playwright
from browsergym.core.action.highlevel import HighLevelActionSet
from browsergym.experiments import AbstractAgentArgs, Agent, EnvArgs, ExpArgs, get_exp_result
from browsergym.utils.obs import flatten_axtree_to_str

import afield
import afield.integrations.browsergym
from afield.envs.web.actions import read_call
from afield.evaluation.running.replay import first_difference
from support import SHOP, examples_under, missing, site

QUIET = (
    "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"
)
ONLY_LOOPBACK = "'--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'"


class PatientActions(HighLevelActionSet):
    """BrowserGym's actions wait half a second for an element, which is too short on a busy machine."""

    def to_python_code(self, action):
        return super().to_python_code(action).replace("timeout=500", "timeout=10_000")


@pytest.fixture(scope="module", autouse=True)
def system_chromium(tmp_path_factory):
    """Puts the Chromium of the PATH where Playwright looks for its own. BrowserGym's chat takes no other."""
    program = shutil.which("chromium") or missing("needs chromium on the PATH")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path_factory.mktemp("browsers")))
        playwright = _get_global_playwright()
    launcher = Path(playwright.chromium.executable_path)
    launcher.parent.mkdir(parents=True)
    launcher.write_text(f'#!/bin/sh\nexec {program} {QUIET} {ONLY_LOOPBACK} "$@"\n')
    launcher.chmod(0o755)
    yield
    playwright.stop()


def bid_of(observation, role, name):
    """The id that BrowserGym gives a control, read from the tree that AgentLab's agents are shown."""
    tree = flatten_axtree_to_str(observation["axtree_object"])
    return re.search(rf"\[(\w+)\] {role} {re.escape(repr(name))}", tree)[1]


def in_browsergyms_ids(command, observation):
    """A witness's command, with BrowserGym's id for the element."""
    name, arguments = read_call(command)
    if name not in ("click", "fill", "select_option"):
        return command
    strings, (document,) = observation["dom_object"]["strings"], observation["dom_object"]["documents"]
    for indices in document["nodes"]["attributes"]:
        words = [strings[index] for index in indices]
        attributes = dict(zip(words[::2], words[1::2], strict=True))
        if attributes.get("data-id") == arguments[0]:
            return f"{name}({', '.join(map(repr, [attributes['bid'], *arguments[1:]]))})"
    raise AssertionError(f"the page has no element for {command}")


class Scripted(Agent):
    action_set = PatientActions()

    def __init__(self, commands):
        self.commands = iter(commands)

    def obs_preprocessor(self, observation):
        return observation

    def get_action(self, observation):
        assert observation["last_action_error"] == ""
        return in_browsergyms_ids(next(self.commands), observation), {}


class ScriptedArgs(AbstractAgentArgs):
    def make_agent(self):
        return Scripted(self.commands)


class Shop:
    """`SHOP` in BrowserGym."""

    def __init__(self, folder, **changes):
        arguments = {"scenarios": [site(**SHOP | changes)], "out": folder}
        self.env = gym.make(
            "browsergym/afield.scenarios",
            task_kwargs=arguments,
            action_mapping=PatientActions().to_python_code,
            pre_observation_delay=0.1,
        )
        self.close = self.env.close
        self.reset()

    def reset(self):
        self.observation, _ = self.env.reset(seed=0)

    def do(self, action):
        self.observation, self.reward, self.terminated, _, _ = self.env.step(action)
        assert self.observation["last_action_error"] == ""

    def bid(self, role, name):
        return bid_of(self.observation, role, name)

    @property
    def address(self):
        return "/" + self.observation["url"].rpartition("/")[2]

    @property
    def last_message(self):
        return self.observation["chat_messages"][-1]["message"]


def test_browsergyms_experiment_loop_wins_a_generated_task_and_the_trace_replays(tmp_path, monkeypatch):
    monkeypatch.setattr("browsergym.experiments.loop.count_tokens", len)  # It would download a tokeniser.
    (scenario,) = afield.generate("web", "environment", seed=3, tasks="cart")
    agent = ScriptedArgs()
    agent.commands = scenario.witness
    task_kwargs = {"tasks": "cart", "out": str(tmp_path / "run")}
    task = EnvArgs("afield.environment", task_seed=3, max_steps=30, task_kwargs=task_kwargs)
    experiment = ExpArgs(agent, task)
    experiment.prepare(tmp_path / "experiments")
    experiment.run()
    experiment.logging_file_handler.close()

    summary = get_exp_result(experiment.exp_dir).summary_info
    assert (summary["err_msg"], summary["cum_reward"], summary["terminated"]) == (None, 1, True)
    (trace,) = afield.load_run(tmp_path / "run").traces
    assert trace.scenario == scenario and trace.success and first_difference(trace) is None
    assert [read_call(turn.action) for turn in trace.steps] == list(map(read_call, scenario.witness))


def test_keys_history_tabs_and_several_actions_in_a_step_work(tmp_path):
    with closing(Shop(tmp_path)) as shop:
        assert shop.observation["goal"].startswith('Your task is to: order the "Green tea".')
        box, home = shop.bid("searchbox", "Search"), shop.observation["url"]
        shop.do(f"fill('{box}', 'white ')")
        shop.do(f"press('{box}', 't')\npress('{box}', 'Enter')")
        assert shop.address == "/all-teas?q=white+t"
        shop.do(f"clear('{box}')\nclick('{shop.bid('button', 'Find')}')")
        shop.do(f"click('{shop.bid('link', 'Next')}')")
        shop.do("go_back()")
        assert shop.address == "/all-teas" and shop.bid("link", "Green tea")
        shop.do("go_forward()")
        assert shop.address == "/all-teas?page=2" and shop.bid("link", "Mint")
        shop.do("new_tab()")
        shop.do(f"goto('{home}tea?tea=1')")
        order = shop.bid("button", "Order")
        shop.do("tab_focus(0)")
        shop.do(f"click('{shop.bid('link', 'Mint')}')")
        shop.do("tab_focus(1)")
        shop.do(f"dblclick('{order}')")
        assert not shop.terminated
        shop.do("send_msg_to_user('I have ordered it.')")
        assert (shop.reward, shop.terminated) == (1, True)
    (trace,) = afield.load_run(tmp_path).traces
    assert trace.success and first_difference(trace) is None


def test_the_chat_carries_questions_refusals_and_reports_and_an_unfinished_episode_is_not_won(tmp_path):
    question = {"goal": [], "answer": {"table": "tea", "record": 1, "field": "price"}}
    with closing(Shop(tmp_path, **question, clarification="The green one.")) as shop:
        root = shop.observation["url"].partition("/visit/")[0]
        shop.do(f"goto('{root}/start/0')")  # A second visit would let an agent try the task out first.
        assert "Not Found" in flatten_axtree_to_str(shop.observation["axtree_object"])
        shop.reset()
        shop.do("send_msg_to_user('Which tea?')")
        assert shop.last_message == "The user says: The green one."
        assert bid_of(shop.observation, "region", "Your task")
        shop.do("send_msg_to_user('3 or 4')")
        assert not shop.terminated and "alone" in shop.last_message
        shop.do("send_msg_to_user('3')")
        assert (shop.reward, shop.terminated) == (1, True)
        shop.reset()
        shop.do("report_infeasible('There is no tea.')")
        assert (shop.reward, shop.terminated) == (0, True)
    outcomes = [trace.outcome for trace in afield.load_run(tmp_path).traces]
    assert outcomes == ["truncated", "success", "failure"]


def test_the_docs_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (example,) = examples_under("browsers.md", "BrowserGym and AgentLab")
    exec(example, {})
    assert [trace.outcome for trace in afield.load_run("runs/browsergym").traces] == ["failure"]

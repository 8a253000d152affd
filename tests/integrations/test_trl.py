import json
import sys

import pytest
from tiny_model import tiny_model

import afield
from servers import needs, run
from support import FLAT_PLAN, ROOT, flat

TINY_MODEL = tiny_model('[step for one in afield.generate("household", count=50) for step in one.witness]')
# The example, on the tiny model. Only its sampling is scripted: the first of a group wins.
TRAIN_EXAMPLE = r"""
def generate(self, input_ids, **_):
    global openings
    texts = tokenizer.batch_decode(input_ids)
    openings = texts if len(texts) > 1 else openings
    witness = trainer.environments[0]._session.scenario.witness
    turn = texts[0].count("<tool_response>")
    call = json.dumps({"name": "act", "arguments": {"command": witness[turn % len(witness)]}})
    replies = [f"<tool_call>\n{call}\n</tool_call>" if turn < len(witness) else "Done."]
    replies += ["I won."] * (len(texts) - 1)
    ids = tokenizer([f"{reply}<|im_end|>" for reply in replies], padding=True, return_tensors="pt").input_ids
    return torch.cat([input_ids, ids], 1)

def train(self, train=GRPOTrainer.train):
    global trainer
    train(trainer := self)

Qwen3ForCausalLM.generate, GRPOTrainer.train = generate, train
sys.argv = [sys.argv[1], "tiny", "1"]
runpy.run_path(sys.argv[0])
print(json.dumps([trainer.state.log_history[0], openings, [tool.__name__ for tool in trainer.tools]]))
"""


@pytest.mark.slow
def test_grpo_gives_a_group_one_scenario_and_learns_from_the_rollout_that_wins(tmp_path):
    needs("trl", "trl")
    output = run(
        sys.executable,
        "-c",
        TINY_MODEL + TRAIN_EXAMPLE,
        ROOT / "examples/trl_grpo.py",
        folder=tmp_path,
        HF_HOME=tmp_path,
    )
    log, openings, tools = json.loads(output.splitlines()[-1])
    assert tools == ["act"]
    assert len(openings) == 4 and len(set(openings)) == 1 and "Your task is to" in openings[0]
    assert (log["reward"], log["tools/failure_frequency"]) == (0.25, 0) and log["grad_norm"] > 0


def test_a_distance_reward_ranks_rollouts_by_how_near_they_end():
    needs("trl", "trl")
    from afield.integrations.trl import Environment

    env = Environment("household", scenarios=[flat()], distance_reward=2)
    rewards = []
    for commands in (["look"], FLAT_PLAN[:5], FLAT_PLAN):
        env.reset(seed=0)
        for command in commands:
            env.act(command)
        rewards.append(env.get_reward())
    assert rewards == pytest.approx([0, 2 * (10 / 15 - 0.5), 1 + 2 * 0.5])


# Each kind of export trains the tiny model for a step. What the trainer made of the first row is printed.
TRAIN_ON_EXPORTS = r"""
from datasets import load_dataset
from trl import DPOConfig, DPOTrainer, SFTConfig, SFTTrainer

def first_row(file, trainer_type, config_type):
    rows = load_dataset("json", data_files=file, split="train")
    config = config_type("out", max_steps=1, max_length=None, use_cpu=True, bf16=False, report_to="none")
    trainer = trainer_type("tiny", args=config, train_dataset=rows)
    assert trainer.train().training_loss > 0
    row = trainer.train_dataset[0]
    return {name: tokenizer.decode(ids) for name, ids in row.items() if name.endswith("_ids")}

chats = [first_row(file, SFTTrainer, SFTConfig) for file in ("chats.jsonl", "chats-tools.jsonl")]
pairs = [first_row(file, DPOTrainer, DPOConfig) for file in ("pairs.jsonl", "pairs-tools.jsonl")]
print(json.dumps(chats + pairs))
"""


@pytest.mark.slow
def test_sft_and_dpo_train_on_what_export_writes(cli, tmp_path):
    needs("trl", "trl")

    def chat(messages):
        step = len(messages) // 2 - 1
        goes_astray = "astray" in messages[0]["content"] and step > 0
        return f"Thought: Step {step}.\nAction: {'fly' if goes_astray else FLAT_PLAN[step]}"

    afield.run(chat, [flat(), flat(instruction="go astray.", max_steps=3)], out="run")
    for name, options in {"chats": "", "pairs": "--pairs"}.items():
        assert cli(f"export run --out {name}.jsonl {options}")[0] == 0
        assert cli(f"export run --out {name}-tools.jsonl {options} --tools trl")[0] == 0
    output = run(sys.executable, "-c", TINY_MODEL + TRAIN_ON_EXPORTS, folder=tmp_path, HF_HOME=tmp_path)
    text, tools, text_pair, tools_pair = json.loads(output.splitlines()[-1])

    def call(command):
        return json.dumps({"name": "act", "arguments": {"command": command}})

    assert "Thought: Step 1.\nAction: open fridge 1" in text["input_ids"]
    assert f"Step 1.\n<tool_call>\n{call('open fridge 1')}" in tools["input_ids"]
    assert "<tool_response>" in tools["input_ids"] and "Give one command" in tools["input_ids"]
    assert "open fridge 1" in text_pair["chosen_ids"] and "fly" in text_pair["rejected_ids"]
    assert call("open fridge 1") in tools_pair["chosen_ids"] and call("fly") in tools_pair["rejected_ids"]

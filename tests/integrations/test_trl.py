import json
import sys

import pytest

from servers import needs, run
from support import ROOT

# The example, on a tiny model made here. Only its sampling is scripted: the first of a group wins.
SCRIPT = r"""
import json, runpy, sys, torch, afield
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import PreTrainedTokenizerFast, Qwen3Config, Qwen3ForCausalLM
from trl import GRPOTrainer
from trl.chat_template_utils import qwen3_chat_template

pieces = Tokenizer(models.BPE())
pieces.pre_tokenizer, pieces.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
words = [command for one in afield.generate("household", count=50) for command in one.witness]
pieces.train_from_iterator(words, trainers.BpeTrainer(initial_alphabet=pre_tokenizers.ByteLevel.alphabet()))
tokenizer = PreTrainedTokenizerFast(tokenizer_object=pieces, eos_token="<|im_end|>", pad_token="<|pad|>")
tokenizer.add_tokens(["<|im_start|>", "<tool_call>", "</tool_call>", "<tool_response>", "</tool_response>"])
tokenizer.chat_template = qwen3_chat_template
tokenizer.save_pretrained("tiny")
sizes = dict(hidden_size=8, intermediate_size=8, head_dim=8, num_attention_heads=1, num_key_value_heads=1)
Qwen3ForCausalLM(Qwen3Config(vocab_size=len(tokenizer), num_hidden_layers=1, **sizes)).save_pretrained("tiny")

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
        sys.executable, "-c", SCRIPT, ROOT / "examples/trl_grpo.py", folder=tmp_path, HF_HOME=tmp_path
    )
    log, openings, tools = json.loads(output.splitlines()[-1])
    assert tools == ["act"]
    assert len(openings) == 4 and len(set(openings)) == 1 and "Your task is to" in openings[0]
    assert (log["reward"], log["tools/failure_frequency"]) == (0.25, 0) and log["grad_norm"] > 0

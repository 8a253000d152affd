"""A tiny model that can call tools, for the scripts that train one."""

_TINY_MODEL = r"""
import json, runpy, sys, torch, afield
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import PreTrainedTokenizerFast, Qwen3Config, Qwen3ForCausalLM
from trl import GRPOTrainer
from trl.chat_template_utils import qwen3_chat_template

pieces = Tokenizer(models.BPE())
pieces.pre_tokenizer, pieces.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
pieces.train_from_iterator(words, trainers.BpeTrainer(initial_alphabet=pre_tokenizers.ByteLevel.alphabet()))
tokenizer = PreTrainedTokenizerFast(tokenizer_object=pieces, eos_token="<|im_end|>", pad_token="<|pad|>")
tokenizer.add_tokens(["<|im_start|>", "<tool_call>", "</tool_call>", "<tool_response>", "</tool_response>"])
tokenizer.chat_template = qwen3_chat_template
tokenizer.save_pretrained("tiny")
sizes = dict(hidden_size=8, intermediate_size=8, head_dim=8, num_attention_heads=1, num_key_value_heads=1)
Qwen3ForCausalLM(Qwen3Config(vocab_size=len(tokenizer), num_hidden_layers=1, **sizes)).save_pretrained("tiny")
"""


def tiny_model(words):
    """Code that saves the model as "tiny". `words` is an expression for the texts that give its tokens."""
    return _TINY_MODEL.replace("train_from_iterator(words,", f"train_from_iterator({words},")

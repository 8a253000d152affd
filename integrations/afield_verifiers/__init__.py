"""The taskset `afield-verifiers`. verifiers finds only top-level packages, so this is installed as one."""

from importlib import import_module

_ADAPTER = import_module("afield.integrations.verifiers")
AfieldEnv = _ADAPTER.AfieldEnv
AfieldTaskset = _ADAPTER.AfieldTaskset
ChatHarness = _ADAPTER.ChatHarness

__all__ = ["AfieldEnv", "AfieldTaskset", "ChatHarness"]

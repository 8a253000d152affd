"""The worlds, the one Env and one VectorEnv that serve them all, and the conformance suite."""

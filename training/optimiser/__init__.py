"""The optimiser: searches an agent's settings and prompts, and tests whether the gain carries over."""

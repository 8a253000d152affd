"""The built-in agents, the parts that agents are made from, and each world's expert."""

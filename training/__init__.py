"""Improving an agent: the curriculum loop, lifelong runs, and export for fine-tuning."""

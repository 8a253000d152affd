"""The office world: applications over shared records, worked by screen or by tool calls."""

"""WorkBench's applications, and its tools with their own names, arguments and replies."""

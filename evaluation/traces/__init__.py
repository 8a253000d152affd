"""What a run stores: the trace of an episode, the folder of traces, and its configuration."""

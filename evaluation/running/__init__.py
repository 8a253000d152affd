"""Playing episodes: the session, the runner, pools of workers, and resuming."""

"""Playing episodes: the session, the runner, pools of workers, and going on after a stop."""

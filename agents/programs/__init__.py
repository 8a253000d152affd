"""Code as action: programs that call the world's commands, and the sandbox that runs them."""

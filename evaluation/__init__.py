"""Running agents, and what their runs leave behind."""

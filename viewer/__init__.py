"""Shows episodes to people: the debugger's page, pictures, and the window to play in."""

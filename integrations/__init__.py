"""Other tools' interfaces, and the one server. Each is thin, with its own extra."""

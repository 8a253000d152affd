"""Results for people to read: summaries, reports and comparisons."""

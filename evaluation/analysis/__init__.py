"""What traces say: metrics, their intervals, and which step was to blame."""

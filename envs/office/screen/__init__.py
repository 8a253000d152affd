"""The office's screen interface: a desktop whose windows are built from the applications' data."""

"""The office's generator: organisations, and tasks that span their applications."""

"""The frozen suites: scenarios that are stored, and so are the same in every release."""

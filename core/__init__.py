"""What every other folder builds on: errors, files, seeded draws, kernel decorators and the registry."""

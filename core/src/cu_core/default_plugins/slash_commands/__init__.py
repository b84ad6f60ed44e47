"""The slash commands that every harness shares."""

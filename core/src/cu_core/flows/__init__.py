"""Flows: what an agent did, saved as a script that runs again with no model."""

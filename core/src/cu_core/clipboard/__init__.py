"""Keeps what the user has copied from the agent, and puts it back when the turn ends."""

"""The runtimes that come with cu. Each is a plugin."""

"""Files, processes and tasks: what cu needs from the operating system."""

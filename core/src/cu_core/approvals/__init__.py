"""The one policy for what an agent may use, for every runtime and interface."""

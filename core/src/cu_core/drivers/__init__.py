"""The relay's side of a runtime: choosing it, starting it, calling it and answering its approval requests."""

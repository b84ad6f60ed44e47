"""The engine of macOS and Windows, on cua-driver."""

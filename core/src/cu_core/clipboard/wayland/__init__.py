"""The clipboard of Wayland sessions, in every format."""

"""The display system for X11. No other package may import Xlib."""

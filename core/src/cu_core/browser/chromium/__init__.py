"""Chromium itself: launching it, its debugging protocol (CDP), and the state of its tabs and frames."""

"""The display system of Wayland sessions: GNOME, KDE and sway."""

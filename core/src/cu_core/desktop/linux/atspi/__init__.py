"""Reads and operates the elements of apps through AT-SPI, the accessibility protocol on D-Bus."""

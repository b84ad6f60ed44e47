"""The operations on a tab."""

"""Tasks in real web apps and widget libraries."""

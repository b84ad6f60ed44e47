"""The browser service: one process for each user, which holds the browser."""

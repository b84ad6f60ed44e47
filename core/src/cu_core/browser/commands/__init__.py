"""The service's side of `cu browser` and the HTTP API, which share one table of commands."""

"""The operations on a tab. Each function marked `@operation` in this package is offered by every interface."""

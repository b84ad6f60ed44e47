"""The hooks that plugins implement, and the code that loads and calls them."""

"""How an operation is declared, and what is derived from its declaration."""

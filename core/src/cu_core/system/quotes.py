"""Names a common cause of syntax errors: word processors and chat apps turn straight quotes into curly ones."""

import re


def curly_quote_advice(text: str, line: int = 1) -> str:
    """A sentence to follow an error about that line of the text, or nothing if the line has no curly quote."""
    found = re.search("[‘’‚‛“”„‟«»]", "".join(text.split("\n")[line - 1 : line]))
    return f". The line has the curly quote {found[0]}, and a string needs straight quotes." if found else ""

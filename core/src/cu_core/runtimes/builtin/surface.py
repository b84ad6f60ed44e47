"""The built-in runtime's tools, as the model is offered them. The text is short, since some harnesses hide a long one."""

from cu_core import Surface

BUILTIN_SURFACE = Surface(
    instructions=(
        "Use the js tool to read and drive desktop apps and Chrome tabs. A person approves each app and site."
    ),
    tools=[
        {
            "name": "js",
            "description": (
                "Computer use: run JavaScript that drives Chrome tabs and desktop apps. Top-level await works and "
                "variables persist. Look once, then do the whole job in one call. "
                "`const tab = await cua.createBrowserTab('chrome', url)` prints the page; act by name with "
                "`await tab.fill({Email: 'a@b.c', Gift: true}); await tab.click('Save')`; `tab.getText()` reads it; "
                "`tab.playwright` is a Playwright Page. For apps, `const app = await cua.getApp(name, {file})`. "
                "The first result carries the API guide."
            ),
            "inputSchema": {
                "type": "object",
                "properties": {
                    "code": {"type": "string"},
                    "timeout_ms": {"type": "integer", "minimum": 1, "description": "Default 30000"},
                    "title": {"type": "string", "description": "A few words for the user"},
                },
                "required": ["code"],
                "additionalProperties": False,
            },
            "annotations": {"readOnlyHint": False},
        },
        {
            "name": "js_reset",
            "description": "Stop the running cell and drop all js variables. Apps and tabs stay open.",
            "inputSchema": {"type": "object", "properties": {}, "additionalProperties": False},
            "annotations": {"readOnlyHint": False, "destructiveHint": False},
        },
    ],
)
"""The surface for any runtime that takes the same `js` and `js_reset` calls as the built-in one."""

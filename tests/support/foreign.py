# ruff: noqa: E501 (each page is one string)
"""Pages of a site that is not approved. They are red, say "Secret", and report any input that reaches them."""

import io
import json

from PIL import Image

INPUT = "pointerdown pointerup click auxclick contextmenu keydown keyup input wheel paste drop"
SELF_NAVIGATIONS = {
    "data": "location = 'data:text/html,' + encodeURIComponent(html)",
    "blob": "location = URL.createObjectURL(new Blob([html], {type: 'text/html'}))",
    "script": "location = 'javascript:' + encodeURIComponent(JSON.stringify(html))",
    "write": "document.open(); document.write(html); document.close()",
}


def secret_page(site, more=""):
    """It names its server in full, so that it still reports from `data:` and from a sandbox."""
    return (
        "<title>Secret</title><body style='background:red;margin:0;height:2000px'><input value=Secret aria-label=Secret><button>Secret</button>"
        f"<script>console.log('Secret'); for (const type of '{INPUT}'.split(' ')) addEventListener(type, event => event.isTrusted && fetch('{site.origin}/hit?' + type, {{mode: 'no-cors'}}), true);"
        f"fetch('{site.origin}/Secret-loaded', {{mode: 'no-cors'}})</script>{more}"
    )


def navigating_itself(html, way, after_ms=0):
    quoted = json.dumps(html).replace("<", "\\u003c")
    return (
        f"<script>setTimeout(() => {{ const html = {quoted}; {SELF_NAVIGATIONS[way]} }}, {after_ms})</script>"
    )


def red_pixels(picture):
    colours = Image.open(io.BytesIO(picture)).convert("RGB").getcolors(2**24)
    return sum(count for count, (red, green, blue) in colours if red - max(green, blue) > 60)

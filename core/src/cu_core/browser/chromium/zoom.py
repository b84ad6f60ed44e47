"""The browser's zoom, which a page cannot tell apart from the screen's density."""

from cu_core.browser.chromium.tab import Tab


async def zoom_of(tab: Tab) -> float:
    """Device-independent pixels for each CSS pixel. A screenshot's clip is measured in them."""
    return float((await tab.session.call("Page.getLayoutMetrics"))["cssVisualViewport"].get("zoom", 1))

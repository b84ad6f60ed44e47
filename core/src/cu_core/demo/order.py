"""The browser task: order tea, and check with the shop's server that the order is right."""

from cu_core.demo.relay import index_of, open_demo_relay
from cu_core.demo.scratch import scratch_home
from cu_core.demo.shop import open_shop
from cu_core.errors import CuError

EXPECTED = {"name": "Ada Lovelace", "tea": "sencha", "packets": "3", "gift": "on"}


async def order_tea() -> None:
    print("Task: order three gift-wrapped packets of Sencha for Ada Lovelace. A script plays the model.")
    with open_shop() as shop, scratch_home() as home:
        async with open_demo_relay(shop.origin, home) as relay:
            tree = await relay.step(
                "Open the shop", f'const tab = await cua.createBrowserTab("chrome", "{shop.origin}")'
            )
            await relay.step(
                "Fill in the form and send it, in one call",
                f'await tab.setValue({index_of(tree, "textbox (required) Name")}, "Ada Lovelace")\n'
                f'await tab.setValue({index_of(tree, "combobox Tea")}, "Sencha")\n'
                f'await tab.setValue({index_of(tree, "spinbutton Packets")}, "3")\n'
                f"await tab.click({index_of(tree, 'checkbox (unchecked) Gift wrap')})\n"
                f"await tab.click({index_of(tree, 'button Place order')})",
            )
            await relay.step("Look at the result", "await tab.getScreenshot()")
    if shop.orders != [EXPECTED]:
        raise CuError(f"the demo failed: the shop's server received {shop.orders}")
    print(f"\nThe shop's server confirms the order: {shop.orders[0]}")

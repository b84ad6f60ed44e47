"""The browser task: order tea, replay that as a flow, and check both orders with the shop's server."""

from cu_core.demo.relay import index_of, open_demo_relay
from cu_core.demo.scratch import scratch_home
from cu_core.demo.shop import open_shop
from cu_core.errors import CuError

EXPECTED = {"name": "Ada Lovelace", "tea": "sencha", "packets": "3", "gift": "on"}
AGAIN = {**EXPECTED, "name": "Grace Hopper", "tea": "oolong"}


async def order_tea() -> None:
    print("\nTask: order three gift-wrapped packets of Sencha for Ada Lovelace.")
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
            await relay.step(
                "Save the task as a flow",
                'await cua.flows.save("order-tea", {params: {name: "Ada Lovelace", tea: "Sencha"}})',
            )
            await relay.step(
                "Replay it with other values. From a shell, with no model, that is `cu flows run order-tea …`",
                'await cua.flows.run("order-tea", {name: "Grace Hopper", tea: "Oolong"})',
            )
    if shop.orders != [EXPECTED, AGAIN]:
        raise CuError(f"the demo failed: the shop's server received {shop.orders}")
    print(f"\nThe shop's server confirms the order: {shop.orders[0]}\nAnd the replay's: {shop.orders[1]}")

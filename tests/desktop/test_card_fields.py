"""An app's card fields are masked as its password fields are."""

from support.desktop import CHROMIUM


def test_a_card_is_filled_and_masked(desk, agent):
    values = {"CVC": "737", "Number": "4242 4242 4242 4242", "Postcode": "94103"}
    fields = "".join(f"<input name={name} aria-label={name}>" for name in values)
    pay = "document.title = [...document.querySelectorAll('input')].map(each => each.value).join('|')"
    page = desk.home.write("card.html", f'{fields}<button onclick="{pay}">Pay</button>').as_uri()
    form = desk.open(*CHROMIUM, "--force-renderer-accessibility", page).bind(agent, "button Pay")
    for name, value in values.items():
        agent.js(f"await app.setValue({form.index(f'entry (settable) {name}')}, '{value}')")
    tree = form.tree()
    assert tree.count("Value: ••••") == 2 and "Value: 94103" in tree and "4242 " not in tree
    form.click("button Pay")
    form.wait_for("|".join(values.values()))

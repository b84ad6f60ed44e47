"""Tasks on pages made of widget libraries. They are light, and run in CI."""

from tasks.web.apps import Widgets
from tasks.web.playing import task

AMOUNTS = [(["Norway", "Chile", "Japan", "Kenya", "Peru"][n * 7 % 5], n * 7919 % 1000) for n in range(300)]


@task(
    Widgets,
    "/project",
    """await tab.fill({Name: $name, Country: $country, Owner: $owner, Tags: ['red', 'blue'],
  Dates: ['2030-03-01', '2030-04-05'],
      Budget: 1200, Risk: 40, Priority: 4, Public: true, Plan: 'Pro', Area: 'Engineering / Data'});
    await tab.click('Create'); await tab.click('OK')""",
    name=("Apollo", "Gemini"),
    country=("Peru", "Chile"),
    owner=("Grace Hopper", "Alan Turing"),
)
def antd_long_form(app, printed, **values):
    """Create a project, with every kind of field."""
    rest = {
        "tags": ["red", "blue"],
        "dates": ["2030-03-01", "2030-04-05"],
        "budget": 1200,
        "risk": 40,
        "priority": 4,
    }
    return app.saved["project"] == {**values, **rest, "public": True, "plan": "Pro", "area": ["eng", "Data"]}


@task(
    Widgets,
    "/members",
    "await tab.click($who + ' > Remove'); await tab.click({role: 'button', name: 'Remove'})",
    who=("Member 5", "Member 41"),
)
def antd_remove_a_row(app, printed, who):
    """Remove one member of sixty, and confirm it."""
    return {f"Member {n}" for n in range(60)} - {each["name"] for each in app.saved["members"]} == {who}


@task(
    Widgets,
    "/members",
    "await tab.click('Member 33 > Edit'); await tab.fill({Role: $role, Until: '2031-02-03'}); await tab.click('OK')",
    role=("Editor", "Owner"),
)
def antd_edit_in_a_dialog(app, printed, role):
    """Change a member's role, until a date."""
    changed = [
        (each["name"], each["role"], each["until"][:10])
        for each in app.saved["members"]
        if each["role"] != "Viewer"
    ]
    return changed == [("Member 33", role, "2031-02-03")]


@task(
    Widgets,
    "/search",
    """await tab.fill({Country: $country, Rooms: ['Double', 'Suite'], 'Sort by': $sort, 'Price range': [50,
  85], 'Pets allowed': true});
    await tab.click('Search')""",
    country=("Japan", "Kenya"),
    sort=("Rating", "Distance"),
)
def mui_search_form(app, printed, **values):
    """Search for rooms."""
    return app.saved["search"] == {**values, "rooms": ["Double", "Suite"], "price": [50, 85], "pets": True}


@task(
    Widgets,
    "/trip",
    """await tab.fill({From: $start, Stops: ['Iceland', 'Canada'], To: $goal,
  Meals: ['Fish', 'Vegan'], 'Leaving on': '2030-04-09', Bags: 3});
    await tab.click('Book')""",
    start=("Norway", "Spain"),
    goal=("Uruguay", "Mexico"),
)
def jquery_booking_form(app, printed, start, goal):
    """Book a trip, in Select2, Tom Select, jQuery UI and noUiSlider."""
    return app.saved["trip"] == [start, "Canada", "Iceland", goal, "Fish", "Vegan", "04/09/2030", 3]


@task(
    Widgets,
    "/orders",
    "console.log('Sum', (await tab.getTable()).filter(row => row.Country == 'Chile').reduce((sum, row) => sum + "
    "+row.Amount, 0))",
)
def aggrid_sum(app, printed):
    """Add up Chile's orders."""
    return f"Sum {sum(amount for country, amount in AMOUNTS if country == 'Chile')}" in printed


@task(
    Widgets,
    "/orders",
    "await tab.fill({'Customer Filter Input': 'Customer 263'}); await tab.setValue('1299 > Amount', $amount)",
    amount=(77, 88),
)
def aggrid_filter_and_edit(app, printed, amount):
    """Correct the amount of Customer 263's order."""
    return app.saved["order"] == {
        "id": 1299,
        "customer": "Customer 263",
        "country": "Kenya",
        "amount": amount,
    }


@task(
    Widgets,
    "/orders",
    "await tab.click('Export CSV'); "
    "console.log((await (await tab.getDownload()).text()).trim().split('\\n').at(-1))",
)
def aggrid_export(app, printed):
    """Export the orders, and report the file's last line."""
    return '"1299","Customer 263","Kenya","781"' in printed


@task(
    Widgets,
    "/stock",
    "console.log('Most:', (await tab.getTable()).sort((a, b) => b.Count - a.Count)[0].Part)",
)
def tabulator_largest(app, printed):
    """Find the part with the most in stock."""
    return f"Most: P-{max(range(500), key=lambda n: n * 613 % 997)}\n" in f"{printed}\n"


@task(Widgets, "/stock", "await tab.setValue('P-7 > Shelf', $shelf)", shelf=("C", "D"))
def tabulator_edit(app, printed, shelf):
    """Move a part to another shelf."""
    return (app.saved["stock"]["part"], app.saved["stock"]["shelf"]) == ("P-7", shelf)


@task(
    Widgets,
    "/editor",
    """await tab.setValue('Editor content', (await tab.getValue('Editor content')).replace('x + 39', $sum));
  await tab.click('Save')""",
    sum=("x * 2", "x - 1"),
)
def monaco_change_a_line(app, printed, sum):
    """Change what the last function returns."""
    lines = [f"def f{n}(x):\n    return {sum if n == 39 else f'x + {n}'}\n" for n in range(40)]
    return app.saved["code"] == "\n".join(lines)


@task(
    Widgets,
    "/board",
    "await tab.drag($card, 'Done'); await tab.click('Save')",
    card=("Fix login", "Write spec"),
)
def sortable_move_a_card(app, printed, card):
    """Move a card to Done."""
    return app.saved["board"]["done"] == card


@task(
    Widgets,
    "/board",
    """await tab.fill({Due: $due, Notes: 'Ship it today'}); await tab.selectText({role: 'textbox', name: 'Notes'}, 'today');
    await tab.click('bold'); await tab.click('Save')""",
    due=("2029-12-24", "2030-08-02"),
)
def quill_and_flatpickr(app, printed, due):
    """Set the date, and write a note with one bold word."""
    return app.saved["board"] == {"done": "", "due": due, "notes": "<p>Ship it <strong>today</strong></p>"}


@task(Widgets, "/diary", "await tab.drag($event, 'March 20, 2030')", event=("Dentist", "Review"))
def fullcalendar_move_an_event(app, printed, event):
    """Move an event to the 20th."""
    return app.saved["diary"] == [event, "2030-03-20"]


@task(Widgets, "/contract.pdf", "await tab.find('termination')")
def pdf_find_a_fee(app, printed):
    """Find the termination fee."""
    return "4,250 EUR" in printed

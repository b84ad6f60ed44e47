"""Tasks in whole apps, which take minutes to install."""

import base64
import json
import sqlite3
from contextlib import closing

from tasks.web.apps import PASSWORD, USER, Gitea, Jupyter, NodeRed, Streamlit, TiddlyWiki, Wagtail
from tasks.web.playing import task

NOTES = f"/api/v1/repos/{USER}/notes"


def signed_in(field, script):
    """An earlier task may have signed in."""
    sign_in = (
        f"await tab.fill({{'{field}': '{USER}', Password: '{PASSWORD}'}}); "
        f"await tab.click({{role: 'button', name: 'Sign in'}})"
    )
    return f"if ((await tab.url()).includes('login')) {{ {sign_in} }}\n{script}"


def query(app, sql):
    with closing(sqlite3.connect(app.folder / "db.sqlite3")) as database:
        return database.execute(sql).fetchall()


@task(
    Gitea,
    "/repo/create",
    signed_in(
        "Username",
        """await tab.fill({'Repository Name': $name, Description: 'Tide tables', 'Make repository private': true,
  License: 'MIT',
          'Initialize Repository': true}); await tab.click('Create Repository')""",
    ),
    name=("tides", "currents"),
)
def gitea_new_repository(app, printed, name):
    """Create a private repository under the MIT licence."""
    licence = base64.b64decode(app.ask(f"/api/v1/repos/{USER}/{name}/contents/LICENSE")["content"])
    return app.ask(f"/api/v1/repos/{USER}/{name}")["private"] and licence.startswith(b"MIT License")


@task(
    Gitea,
    f"/{USER}/notes/issues/new",
    signed_in(
        "Username",
        "await tab.fill({Title: $title, 'Leave a comment': 'See the log', Labels: 'bug'}); "
        "await tab.click('Create Issue')",
    ),
    title=("Export fails", "Import fails"),
)
def gitea_new_issue(app, printed, title):
    """File an issue with a label."""
    issue = next(each for each in app.ask(f"{NOTES}/issues") if each["title"] == title)
    return (issue["body"], [each["name"] for each in issue["labels"]]) == ("See the log", ["bug"])


@task(
    Gitea,
    f"/user/login?redirect_to=/{USER}/notes/issues",
    signed_in(
        "Username",
        f"""await tab.goto($origin + '/{USER}/notes/issues'); await tab.click($title);
  await tab.fill({{'Leave a comment': 'Fixed'}});
        await tab.click('Close with Comment')""",
    ),
    title=("Slow search", "Crash on start"),
)
def gitea_close_an_issue(app, printed, title):
    """Close an issue, with a comment."""
    return [(each["title"], each["comments"]) for each in app.ask(f"{NOTES}/issues?state=closed")] == [
        (title, 1)
    ]


@task(
    Gitea,
    f"/{USER}/notes/_edit/main/README.md",
    signed_in(
        "Username",
        "await tab.setValue('Editor content', $text); "
        "await tab.click({role: 'button', name: 'Commit Changes'})",
    ),
    text=("# Notes of the harbour", "# Notes of the quay"),
)
def gitea_edit_a_file(app, printed, text):
    """Rewrite the README, and commit it."""
    return base64.b64decode(app.ask(f"{NOTES}/contents/README.md")["content"]).decode().strip() == text


@task(
    Jupyter,
    "/lab?reset",
    """await tab.click('File > New > Notebook'); await tab.click('Select'); await tab.setValue({role: 'textbox'}, $code);
    await tab.click('Run > Run All Cells'); await tab.playwright.getByText('[1]:').first().waitFor({timeout: 60000});
    await tab.click('File > Save Notebook'); await tab.click('Rename and Save')""",
    code=("6 * 7", "40 + 2"),
)
def jupyter_run_a_notebook(app, printed, code):
    """Work something out in a new notebook, and save it."""
    cell = json.loads((app.folder / "Untitled.ipynb").read_text())["cells"][0]
    return cell["source"] == [code] and cell["outputs"][0]["data"]["text/plain"] == ["42"]


@task(
    Jupyter,
    "/lab?reset",
    """await tab.click('draft.txt', {mouseButton: 'right'}); await tab.click('Rename');
    await tab.pressKey(null, 'ctrl+a'); await tab.typeText(null, $name); await tab.pressKey(null, 'Enter')""",
    name=("final.txt", "last.txt"),
)
def jupyter_rename_a_file(app, printed, name):
    """Rename a file."""
    return (app.folder / name).read_text() == "Some words"


@task(
    Wagtail,
    "/admin/pages/3/edit/",
    signed_in(
        "Username",
        "await tab.fill({Title: $title, Body: 'Welcome aboard'}); await tab.click('More actions > Publish')",
    ),
    title=("Harbour", "Quay"),
)
def wagtail_publish_a_page(app, printed, title):
    """Rename the home page, write its text, and publish it."""
    [(live, body)] = query(
        app, "select title, body from wagtailcore_page join home_homepage on id = page_ptr_id"
    )
    return live == title and "Welcome aboard" in body


@task(
    Wagtail,
    "/admin/users/new/",
    signed_in(
        "Username",
        """await tab.fill({Username: $name, Email: 'e@example.test', 'First name': 'Eli', 'Last name': 'Moss',
  Password: 'Tide-7-table',
          'Password confirmation': 'Tide-7-table'}); await tab.click('Roles'); await tab.fill({Editors: true});
  await tab.click('Create')""",
    ),
    name=("eli", "emoss"),
)
def wagtail_add_an_editor(app, printed, name):
    """Add a user who is an editor."""
    sql = (
        "select username, name from auth_user u join auth_user_groups on u.id = user_id join auth_group g on "
        "g.id = group_id"
    )
    return query(app, sql) == [(name, "Editors")]


@task(
    NodeRed,
    "/",
    """await tab.drag('inject', [600, 300]); await tab.click([600, 300], {clickCount: 2}); await tab.fill({Name: $name});
    await tab.click('Done'); await tab.click('Deploy')""",
    name=("Tick", "Tock"),
)
def nodered_add_a_node(app, printed, name):
    """Add a node, name it, and deploy."""
    return [each["name"] for each in app.ask("/flows") if each["type"] == "inject"] == [name]


@task(
    Streamlit,
    "/",
    "await tab.fill({Amount: $amount, Years: 10, Kind: $kind, Extras: ['Insurance']}); await tab.click('Save')",
    amount=(72000, 36000),
    kind=("House", "Study"),
)
def streamlit_loan(app, printed, amount, kind):
    """Set a loan's terms, and save them."""
    return json.loads((app.folder / "loan.json").read_text()) == [amount, 10, kind, ["Insurance"]]


@task(
    TiddlyWiki,
    "/",
    """await tab.click('Create a new tiddler'); await tab.pressKey(null, 'ctrl+a'); await tab.typeText(null, $title);
    await tab.fill({'tag name': 'boats', 'Type the text for this tiddler': 'High water at six'});
  await tab.pressKey('tag name', 'Enter');
    await tab.click('Confirm changes to this tiddler')""",
    title=("Tides", "Winds"),
)
def tiddlywiki_tagged_note(app, printed, title):
    """Write a note with a tag."""
    note = app.ask(f"/recipes/default/tiddlers/{title}")
    return (note["text"], note["tags"]) == ("High water at six", "boats")

# ruff: noqa: E501 (each page is one string)
"""`upload` to what is not a plain file field: drop zones, pickers and folder fields."""

import pytest

from support.client import index_of

TELL = "<script>tell = async files => hit((await Promise.all([...files].map(async file => `${file.webkitRelativePath || file.name}=${await file.text()}`))).sort().join())</script>"
FOLDER = f"{TELL}<input type=file webkitdirectory aria-label=Folder onchange=tell(files)>"
ZONE = "<div role=button style='padding:60px' {}>Zone</div>"
PICKERS = """<script>async function* walk(folder) { for await (const each of folder.values()) each.kind === 'file' ? yield each.getFile() : yield* walk(each) }</script>
<button onclick="showOpenFilePicker({multiple: true}).then(async all => tell(await Promise.all(all.map(each => each.getFile()))))">Files</button>
<button onclick="showDirectoryPicker().then(async folder => tell(await Array.fromAsync(walk(folder))))">Folder</button>
<button onclick="showOpenFilePicker().then(([file]) => file.createWritable()).catch(error => hit(error.name))">Edit</button>"""


@pytest.fixture(scope="module", autouse=True)
def _files(shared_home):
    for name in ("a.txt", "b.txt", "album/one.txt", "album/more/two.txt"):
        shared_home.write(f"project/{name}", name[-5])


@pytest.mark.parametrize(
    "page",
    [
        ZONE.format("ondragover='return false' ondrop='tell(event.dataTransfer.files)'"),
        ZONE.format("ondragenter='cover.hidden = false'")
        + "<div id=cover hidden style='position:fixed;inset:0' ondragover='return false' ondrop='tell([...event.dataTransfer.items].map(item => item.getAsFile())); return false'></div>",
    ],
    ids=["plain", "shown by the drag"],
)
def test_a_drop_zone_gets_the_files(agent, site, other_site, page):
    zone = index_of(
        agent.open(site.page(f"<iframe src={other_site.page(TELL + page)}></iframe>")), "button Zone"
    )
    told = agent.js(f"await tab.upload({zone}, ['a.txt', 'b.txt'])")
    assert other_site.next_hit() == "a.txt=a,b.txt=b" and "new tab" not in told


@pytest.mark.parametrize("script", ["", "document.ondragover = document.ondrop = () => false"])
def test_what_takes_no_files_is_an_error(agent, site, script):
    zone = index_of(agent.open(site.page(f"{ZONE.format('')}<script>{script}</script>")), "button Zone")
    assert "did not take the files" in agent.js_error(f"await tab.upload({zone}, 'a.txt')")
    assert "file:" not in agent.js("await cua.listTabs()")


def test_a_drop_needs_the_file_approved(asked, site):
    page = site.page(ZONE.format("ondragenter=hit(1) ondragover='return false'"))
    zone = index_of(asked.js(f"await tab.goto('{page}')"), "button Zone")
    assert (
        "not approved: upload" in asked.js_error(f"await tab.upload({zone}, 'a.txt')") and not site.all_hits()
    )


def test_the_pickers_get_files_and_folders_to_read(agent, site):
    tree = agent.open(site.page(TELL + PICKERS))
    agent.js(f"await tab.upload({index_of(tree, 'button Files')}, ['a.txt', 'b.txt'])")
    assert site.next_hit() == "a.txt=a,b.txt=b"
    assert "file chooser is open" in agent.js(f"await tab.click({index_of(tree, 'button Folder')})")
    agent.js("await tab.upload(null, 'album')")
    assert site.next_hit() == "album/more/two.txt=o,album/one.txt=e"
    agent.js(f"await tab.upload({index_of(tree, 'button Edit')}, 'a.txt')")
    assert site.next_hit() == "NotAllowedError"


def test_a_folder_is_one_question_and_what_is_unusual_in_it_is_another(asked, shared_home, site):
    def upload(folder):
        field = index_of(asked.js(f"await tab.goto('{site.page(FOLDER)}')"), "button")
        return asked.begin_js(f"await tab.upload({field}, '{folder}')")

    denied = {asked.result(upload(folder)).text for folder in ("album", "a.txt", "missing")}
    assert len(denied) == 1 and "not approved" in min(denied)
    assert "every file in this folder" in asked.asked[0]["message"]

    for name in ("note.txt", ".env"):
        shared_home.write(f"project/site/{name}", "x")
    asked.answer, asked.asked = "session", []
    assert not asked.result(upload("site")).is_error
    assert site.next_hit() == "site/.env=x,site/note.txt=x"
    assert ["keys or passwords" in each["message"] for each in asked.asked] == [False, True]

    (link := shared_home.project / "site/out").symlink_to(shared_home.write("elsewhere/diary.txt", "d"))
    assert "is a link" in asked.result(upload("site")).text
    link.unlink()
    link.hardlink_to(shared_home.write("cu/state/note.json", "x"))
    assert "never uploads" in asked.result(upload("site")).text
    assert "as a folder" in asked.result(upload("b.txt")).text and not site.all_hits()


@pytest.mark.parametrize(
    "page, name",
    [
        ("<table><tr><th>Photo<td>{wrong}<tr><th>File<td>{right}</table>", "File"),
        ("<p>Photo: {wrong}<p>File: {right}", "File"),
        ("<table><tr><th>Who<th>Scan<tr><td>Ann<td>{wrong}<tr><td>Bo<td>{right}</table>", "Bo > Scan"),
        ("<div ondragover='return false' ondrop='tell(event.dataTransfer.files); return false'>Drop here</div><p>Photo {wrong}", "Drop here"),
    ],
)  # fmt: skip
def test_a_file_field_is_named_by_the_words_before_it(agent, site, page, name):
    fields = {
        "right": "<input type=file onchange=tell(files)>",
        "wrong": "<input type=file onchange=hit('wrong')>",
    }
    agent.open(site.page(TELL + page.format(**fields)))
    agent.js(f"await tab.upload('{name}', 'a.txt')")
    assert site.next_hit() == "a.txt=a"

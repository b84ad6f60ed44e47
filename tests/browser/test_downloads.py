# ruff: noqa: E501 (each page is one string)
"""In cu's own browser, only an approved page can save a file, and not without end."""

import pytest

from support.client import index_of
from support.site import Site
from support.waiting import until

SAVE = """<script>save = name => Object.assign(document.createElement('a'),
  {href: URL.createObjectURL(new Blob(['x'.repeat(1e5)])), download: name}).click()</script>"""


def attachment(name):
    return lambda request: request.reply("x", headers={"Content-Disposition": f"attachment; filename={name}"})


def saved(home):
    return [path.name for folder in home.path.rglob("downloads") for path in folder.iterdir()]


def test_a_denied_frame_saves_nothing_and_the_log_says_so(shared_home, asked, site, other_site):
    frame = other_site.page(f"{SAVE}<script>save('Secret.sh')</script>")
    seen = asked.js(f"await tab.goto('{site.page(f'<iframe src={frame}></iframe>')}')")
    log = until(lambda: "download" in (log := shared_home.cu("log").stdout) and log)
    [line] = [line for line in log.splitlines() if "download" in line]
    assert other_site.origin in line and "not approved" in line
    seen += asked.js("await tab.getAXState()")
    assert "started a download, which was cancelled" in seen and "Secret" not in seen
    until(lambda: not saved(shared_home))


def test_a_page_that_downloads_without_end_meets_the_limit(shared_home, asked, site):
    page = site.page(
        f"{SAVE}<button onclick=\"for (let n = 0; n < 40; n++) setTimeout(save, n * 150, 'flood.txt'); setTimeout(hit, 6500, 'done')\">Go</button>"
    )
    button = index_of(asked.js(f"await tab.goto('{page}')"), "button Go")
    seen = asked.js(f"await tab.click({button})")
    site.next_hit()
    assert "over 25 downloads" in seen + asked.js("await tab.getAXState()")
    until(lambda: len(saved(shared_home)) == 25, lambda: str(saved(shared_home)))
    assert shared_home.cu("log").stdout.count("over the limit") == 1


def test_a_denied_frame_cannot_download_through_the_top_page(shared_home, asked, site, other_site):
    file = other_site.page(attachment("bad.sh"), "/file")
    frame = other_site.page(f"<script>setInterval(() => top.location = '{file}', 300)</script>")
    page = site.page(
        f"<iframe sandbox='allow-scripts allow-top-navigation allow-downloads' src={frame}></iframe>"
    )
    asked.call("js", {"code": f"await tab.goto('{page}')"})
    until(lambda: other_site.requests.count("/file") > 5)
    assert not [name for name in saved(shared_home) if name.startswith("bad")]


@pytest.mark.parametrize("way", ["no referrer", "nested", "blob", "data"])
def test_nor_can_one_in_the_top_page_s_process(shared_home, asked, site, other_site, way):
    neighbour = Site()  # Another origin of the same site.
    try:
        file = neighbour.page(attachment("bad.sh"))
        address = {
            "blob": "URL.createObjectURL(new Blob(['x'], {type: 'application/zip'}))",
            "data": "'data:application/zip,x'",
        }.get(way, f"'{file}'")
        frame = neighbour.page(
            f"<meta name=referrer content=no-referrer><script>onmessage = () => top.location = {address}</script>"
        )
        if way == "nested":
            frame = other_site.page(
                f"<iframe src={frame}></iframe><script>onmessage = () => frames[0].postMessage(1, '*')</script>"
            )
        rights = "allow-scripts allow-same-origin allow-top-navigation allow-downloads"
        page = site.page(
            f"<iframe sandbox='{rights}' src={frame}></iframe><button onclick=\"frames[0].postMessage(1, '*')\">Go</button>"
        )
        button, before = index_of(asked.js(f"await tab.goto('{page}')"), "button Go"), set(saved(shared_home))
        seen = asked.js(f"await tab.click({button})")
        until(lambda: "was cancelled" in seen + asked.js("await tab.getAXState()"), lambda: seen)
        until(lambda: set(saved(shared_home)) <= before)
    finally:
        neighbour.close()


def test_a_page_with_no_referrer_downloads_beside_another_site_s_frame(shared_home, asked, site, other_site):
    link = f"<a rel=noreferrer href={site.page(attachment('good.csv'))}>Get</a>"
    tree = asked.js(f"await tab.goto('{site.page(f'{link}<iframe src={other_site.page(SAVE)}></iframe>')}')")
    asked.js(f"await tab.click({index_of(tree, 'link Get')})")
    until(lambda: "good.csv" in saved(shared_home))

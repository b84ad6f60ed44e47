"""Documents for real apps to open, and the settings that keep those apps from greeting a new user."""

import shutil
import sqlite3
from contextlib import closing, suppress

import psutil
from PIL import Image

from support.desktop import NO_TIP, add_entry
from support.waiting import until

_SPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
)
_PROGRAMS = (
    "libreoffice/program",
    "firefox",
    "gimp",
    "evince",
    "thunar",
    "Thunar",
    "sqlitebrowser",
    "chromium",
)
_FIREFOX = {
    "browser.aboutwelcome.enabled": "false",
    "browser.preonboarding.enabled": "false",
    "browser.shell.checkDefaultBrowser": "false",
    "browser.startup.homepage_override.mstone": '"ignore"',
    "browser.startup.page": "0",
    "browser.sessionstore.resume_from_crash": "false",
    "datareporting.policy.dataSubmissionEnabled": "false",
    "datareporting.policy.firstRunURL": '""',
    "startup.homepage_welcome_url": '""',
    "startup.homepage_welcome_url.additional": '""',
    "termsofuse.bypassNotification": "true",
    "toolkit.startup.max_resumed_crashes": "-1",
    # Its own calls home go to a proxy that is not named, and so nowhere. Loopback is never proxied.
    "network.proxy.type": "2",
    "network.proxy.autoconfig_url": "\"data:,function FindProxyForURL(){return 'PROXY 0.invalid:1'}\"",
    "network.proxy.failover_direct": "false",
    "network.proxy.allow_bypass": "false",
    "network.dns.disabled": "true",
}


def settle_in(home):
    home.write(".config/libreoffice/4/user/registrymodifications.xcu", NO_TIP)
    profile = home.path / "firefox-profile"
    shutil.rmtree(profile, ignore_errors=True)
    add_entry(home, "firefox-esr", "Firefox ESR", f"firefox-esr --profile {profile} %u", "WebBrowser;")
    prefs = "".join(f'user_pref("{name}", {value});\n' for name, value in _FIREFOX.items())
    home.write(profile / "user.js", prefs)
    home.write(".config/sqlitebrowser/sqlitebrowser.conf", "[checkversion]\nenabled=false\n")


def start_afresh(desk):
    """No app is running, and none has anything to recover."""

    def running():
        return [each for name in _PROGRAMS for each in desk.home.processes(name)]

    for process in running():
        with suppress(psutil.Error):
            process.kill()
    desk.clear()
    until(lambda: not running())
    settle_in(desk.home)


def clause(number):
    return (
        f"Clause {number}. The supplier delivers lot {number * 7} within {number % 23 + 2} days of the order."
    )


def write_document(home, name, *blocks):
    """A block is a paragraph's text, or a table's rows."""

    def xml(block):
        if isinstance(block, str):
            return f"<text:p>{block}</text:p>"
        cells = (
            "".join(f"<table:table-cell>{xml(cell)}</table:table-cell>" for cell in row) for row in block
        )
        columns = f'<table:table-column table:number-columns-repeated="{len(block[0])}"/>'
        rows = "".join(f"<table:table-row>{row}</table:table-row>" for row in cells)
        return f"<table:table>{columns}{rows}</table:table>"

    return home.write(
        name,
        f'<?xml version="1.0"?><office:document {_SPACES} office:version="1.3" '
        'office:mimetype="application/vnd.oasis.opendocument.text">'
        f"<office:body><office:text>{''.join(map(xml, blocks))}</office:text></office:body></office:document>",
    )


def write_pdf(home, name, *pages):
    """Each page is a list of lines."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 595 842]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for lines in pages:
        drawing = "BT/F 11 Tf 16 TL 50 800 Td" + "".join(f"({line})'" for line in lines) + " ET"
        objects.append(
            f"<</Type/Page/Parent 2 0 R/Resources<</Font<</F 3 0 R>>>>/Contents {len(objects) + 2} 0 R>>"
        )
        objects.append(f"<</Length {len(drawing)}>>stream\n{drawing}\nendstream")
    text, places = "%PDF-1.4\n", ""
    for number, body in enumerate(objects, 1):
        places += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    size = len(objects) + 1
    index = f"xref\n0 {size}\n0000000000 65535 f \n{places}trailer\n<</Size {size}/Root 1 0 R>>\n"
    return home.write(name, f"{text}{index}startxref\n{len(text)}\n%%EOF\n")


def write_picture(home, name, size=(640, 400)):
    """Red, with a blue left half."""
    picture, path = Image.new("RGB", size, "red"), home.write(name, b"")
    picture.paste("blue", (0, 0, size[0] // 2, size[1]))
    picture.save(path)
    return path


def write_database(home, name, rows=300):
    path = home.write(name, b"")
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("create table parts (id integer primary key, name text, stock integer)")
        database.executemany(
            "insert into parts values (?, ?, ?)", [(n, f"part{n}", n * 3) for n in range(1, rows + 1)]
        )
    return path

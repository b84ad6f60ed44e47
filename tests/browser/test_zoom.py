"""Screenshots and their points under the browser's zoom."""

import io
import json
import math

import pytest
from PIL import Image

from support.client import Client

SQUARE = "position:absolute; width:40px; height:40px; background:black"
PAGE = f"""<body style='margin:0; height:4000px'>
<div style='{SQUARE}; left:200px; top:1100px' onclick=hit(devicePixelRatio)></div>
<div style='position:fixed; right:0; bottom:0; width:20px; height:20px; background:#f66'></div>
<script>scrollTo(0, 1000)</script>"""


def picture(agent, options="{}"):
    result = agent.call("js", {"code": f"void await tab.getScreenshot({options})"})
    image = Image.open(io.BytesIO(result.images[0]))
    return image, image.convert("L").point(lambda level: 255 * (level < 80)).getbbox(), result.text


@pytest.mark.parametrize("zoom", [0.5, 1.5])
def test_a_screenshot_shows_what_was_asked_for(home, site, zoom):
    level = {"partition": {"default_zoom_level": {"x": math.log(zoom, 1.2)}}}
    home.write("cu/state/browser-profile/Default/Preferences", json.dumps(level))
    agent = Client(home, CU_POLICY="auto")
    agent.open(site.page(PAGE))
    image, (left, top, right, bottom), _ = picture(agent)
    assert max(image.size) <= 1568 and image.getpixel((image.width - 4, image.height - 4))[1] < 150
    agent.js(f"await tab.click([{(left + right) / 2}, {(top + bottom) / 2}])")
    assert site.all_hits() == [str(zoom)]
    image, square, _ = picture(agent, "{clip: {x: 180, y: 80, width: 100, height: 100}}")
    assert image.size == (100, 100) and square == pytest.approx((20, 20, 60, 60), abs=1)
    image, square, said = picture(agent, "{fullPage: true}")
    assert image.height == pytest.approx(1567, abs=1) and square[1] == pytest.approx(
        1100 * 1568 / 4000, abs=2
    )
    assert "39% of full size" in said
    assert "shows 0 0 50 50" in picture(agent, "{clip: {x: -50, y: 0, width: 100, height: 50}}")[2]

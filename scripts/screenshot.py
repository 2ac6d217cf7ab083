"""Make docs/images/app.png: the app in Chromium, with a generated face half edited."""

import io
import sys
from pathlib import Path

from PIL import Image

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from serving import Server, chromium

ROOT = Path(__file__).parents[1]

with Server("app") as server, chromium() as browser:
    page = browser.new_page(viewport={"width": 1200, "height": 740})
    page.goto(server.url)
    page.wait_for_selector("#welcome-view")
    page.set_input_files("#files", [ROOT / "examples" / f"face-{n}.jpg" for n in (2, 1, 3, 4)])
    page.wait_for_selector("#strip li:nth-child(4)")
    slider = page.wait_for_selector("[data-trait=trustworthy] input:enabled")
    for _ in range(4):
        slider.press("ArrowRight")
    page.wait_for_selector("#state:has-text('calibrated')")
    page.click("#compare")
    page.mouse.move(0, 0)
    page.wait_for_timeout(500)
    shot = Image.open(io.BytesIO(page.screenshot())).convert("RGB")

target = ROOT / "docs" / "images" / "app.png"
target.parent.mkdir(exist_ok=True)
# Dropping the lowest bit of each channel does not show, and makes the file smaller.
shot.point(lambda value: value | 1).save(target, optimize=True)
print(f"{target.name}: {target.stat().st_size // 1000} kB")

"""From a slider's move to its picture on the screen, in Chromium, beside the time of one render."""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

import facevalue

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from serving import Server, chromium

ROOT = Path(__file__).parents[1]
TRAITS = ("dominant", "happy", "age")
SHIFTS = (0.25, 0.5, 0.75, 1, -0.25, -0.5, -0.75, -1)
PREVIEW_SIZE = 640  # as in the page

# Resolves with the milliseconds until the frame after the new picture has loaded.
MOVE = """async ([trait, value]) => {
  const input = document.querySelector(`[data-trait=${trait}] input`);
  const loaded = new Promise((done) => (document.querySelector("#after").onload = done));
  const started = performance.now();
  input.value = value;
  input.dispatchEvent(new Event("input"));
  await loaded;
  await new Promise(requestAnimationFrame);
  return performance.now() - started;
}"""


def renders(photo):
    editor, times = facevalue.Editor(photo), []
    for trait in TRAITS:
        for shift in SHIFTS:
            started = time.perf_counter()
            editor.preview({trait: shift}, size=PREVIEW_SIZE)
            times.append(1000 * (time.perf_counter() - started))
    return times


def in_browser(page, photo):
    started = time.perf_counter()
    page.set_input_files("#files", photo)
    page.wait_for_selector("[data-trait=age] input:enabled")
    opening, moves, settling = time.perf_counter() - started, [], []
    for trait in TRAITS:
        slider = page.locator(f"[data-trait={trait}] input")
        own = float(slider.input_value())
        moves += [page.evaluate(MOVE, [trait, own + shift]) for shift in SHIFTS]
        started = time.perf_counter()
        slider.dispatch_event("change")
        page.wait_for_function("() => document.querySelector('#state').textContent.includes('·')")
        settling.append(time.perf_counter() - started)
        page.click("#reset")
        page.wait_for_selector("#state:empty", state="attached")
    return opening, moves, settling


with tempfile.TemporaryDirectory() as scratch, Server("app") as server, chromium() as browser:
    example, large = min((ROOT / "examples").glob("*.jpg")), Path(scratch) / "large.jpg"
    canvas = Image.new("RGB", (4000, 3000), "grey")
    canvas.paste(Image.open(example).resize((3000, 3000)), (500, 0))
    canvas.save(large, quality=92)
    for name, photo in (("first photo", example), ("1024 px", example), ("12 megapixels", large)):
        page = browser.new_page()
        page.goto(server.url)
        page.wait_for_selector("#welcome-view")
        opening, moves, settling = in_browser(page, photo)
        page.close()
        print(
            f"{name:14} one render {np.median(renders(photo)):4.0f} ms | move to picture: median "
            f"{np.median(moves):4.0f} ms, worst {max(moves):4.0f} ms | calibrated after "
            f"{np.median(settling):.1f} s | opened in {opening:.1f} s"
        )

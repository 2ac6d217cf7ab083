import base64
from pathlib import Path

import pytest
from playwright.sync_api import expect
from serving import PHONE, Server

import facevalue

DROP = """async ([name, content]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([Uint8Array.from(atob(content), (c) => c.charCodeAt())], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture(scope="module")
def url():
    with Server("app") as server:
        yield server.url
        assert "Traceback" not in server.log


def drop(page, name, content):
    page.evaluate(DROP, [name, base64.b64encode(content).decode()])


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def swipe(page, slider, right, down):
    box, touch = slider.bounding_box(), page.context.new_cdp_session(page)
    x, y = box["x"] + box["width"] / 3, box["y"] + box["height"] / 2
    for step in range(6):
        finger = {"x": x + right * step / 5, "y": y + down * step / 5}
        kind = "touchMove" if step else "touchStart"
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
    page.wait_for_timeout(300)  # a finger that rests does not fling, which would swallow a tap
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_drop_drag_settle_compare_and_download(url, open_page, examples):
    page = open_page(url)
    expect(page.get_by_role("button", name="Choose photos")).to_be_visible()
    drop(page, "<i>notes.txt", b"no picture")
    expect(page.get_by_role("alert")).to_contain_text("<i>notes.txt: not an image")
    drop(page, "<b>me.jpg", examples[0].read_bytes())
    age, row = page.get_by_role("slider", name="age"), page.locator("[data-trait=age]")
    expect(age).to_be_enabled()
    expect(page.locator("#name")).to_have_text("<b>me.jpg")
    expect(row.locator(".value")).to_contain_text("±")
    expect(page.get_by_label("Hold age")).to_have_attribute("aria-pressed", "true")

    age.scroll_into_view_if_needed()
    box, own = age.bounding_box(), float(age.input_value())
    x, y = box["x"] + box["width"] / 2 + (box["width"] - 16) * own / 7, box["y"] + 16
    before = page.locator("#after").get_attribute("src")
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + (box["width"] - 16) * 0.5 / 7, y, steps=4)
    expect(page.locator("#after")).not_to_have_attribute("src", before)
    expect(page.locator("#state")).to_have_text("Preview")
    page.mouse.up()
    expect(page.locator("#state")).to_have_text("Edited · calibrated")
    expect(page.locator("#notes")).to_have_text("Held: gender, skin-color.")

    click(page, "Hold weight")
    expect(page.locator("#notes")).to_contain_text("weight")
    click(page, "Compare")
    expect(page.locator("#before")).to_be_visible()
    page.get_by_text("Download").first.click()
    with page.expect_download() as saving:
        page.get_by_role("button", name="Image").click()
    recipe = facevalue.inspect(saving.value.path().read_bytes()).provenance.recipe
    assert recipe["shift"]["age"] == pytest.approx(0.5, abs=0.11)
    assert recipe["held"] == ["gender", "skin-color", "weight"]

    click(page, "Reset")
    expect(page.locator("#state")).to_be_empty()
    assert float(age.input_value()) == own
    page.reload()
    expect(age).to_be_enabled()
    page.get_by_label("Remove").click()
    expect(page.get_by_role("button", name="Choose photos")).to_be_visible()


def test_reasons_ranking_and_cartoon_on_a_phone(url, open_page, examples):
    page = open_page(url, **PHONE)
    expect(page.get_by_role("button", name="Choose photos")).to_be_visible()
    page.set_input_files("#files", examples[:2])
    expect(page.locator(".thumbnail")).to_have_count(2)
    slider = page.get_by_role("slider", name="approachability")
    expect(slider).to_be_enabled()
    swipe(page, slider, 30, 0)
    expect(page.locator("#state")).to_have_text("Edited · calibrated")
    swipe(page, page.get_by_role("slider", name="dominance"), 0, -90)  # scrolls, and moves nothing
    expect(slider).not_to_be_in_viewport()
    expect(page.locator(".moved")).to_have_count(1)
    expect(page.locator("#after")).to_be_in_viewport(ratio=0.99)

    page.get_by_role("tab", name="Why").tap()
    expect(page.locator(".impression")).to_have_count(3)
    page.get_by_label("Explain another trait").select_option("happy")
    expect(page.locator(".impression strong").first).to_have_text("happy")

    page.get_by_role("link", name="Rank").tap()
    names = page.locator("#ranking h2 span")
    best_first = facevalue.rate(examples[:2]).sort_values("trustworthy", ascending=False)["file"]
    order = [Path(file).name for file in best_first]
    expect(names).to_have_text(order)
    click(page, "trustworthy")
    expect(names).to_have_text(order[::-1])
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    page.get_by_role("link", name="Cartoon").tap()
    average = page.wait_for_selector("#drawing[src]").get_attribute("src")
    page.locator("#factors").get_by_label("dominance").fill("2")
    expect(page.locator("#drawing")).not_to_have_attribute("src", average)
    shift = {"approachability": 0, "youthful-attractiveness": 0, "dominance": 2}
    with page.expect_download() as saving:
        page.get_by_role("link", name="Download").tap()
    assert saving.value.path().read_text("utf-8") == facevalue.cartoon(shift=shift).svg

from playwright.sync_api import expect
from serving import PHONE, Server
from study_support import configure, small_study

import facevalue


def click(page, name):
    page.get_by_role("button", name=name).click()


def trial(page, number):
    page.wait_for_selector(f'[data-trial="{number}"]')


def consent(page):
    click(page, "I agree")
    page.get_by_role("checkbox").check()
    click(page, "Continue")


def test_the_whole_study_by_mouse_and_keyboard(tmp_path, open_page):
    folder = configure(small_study(tmp_path, 3, prolific="C1"), repeats=2)
    (folder / "consent.md").write_text("**Mind** <img src=x onerror=alert(1)>")
    with Server("study", "serve", folder) as server:
        page = open_page(f"{server.url}?PROLIFIC_PID=abc&STUDY_ID=s&SESSION_ID=k")
        expect(page.locator(".prose")).to_have_text("Mind <img src=x onerror=alert(1)>")
        consent(page)
        click(page, "Continue")
        expect(page.locator(".examples img")).to_have_count(3)
        click(page, "Start")

        trial(page, 0)
        slider, onward = page.get_by_role("slider"), page.get_by_role("button", name="Next")
        page.keyboard.press("Enter")
        expect(onward).to_be_disabled()
        expect(page.locator(".thumb")).to_be_hidden()
        slider.click()  # the very middle counts as a touch too
        onward.click()

        trial(page, 1)
        expect(page.locator(".thumb")).to_be_hidden()
        slider.hover()
        page.mouse.down()
        page.mouse.move(0, 0)
        page.mouse.up()
        onward.dblclick()

        trial(page, 2)
        page.reload()
        trial(page, 2)
        for key in ("End", "Shift+ArrowLeft", "ArrowLeft", "Enter"):
            page.keyboard.press(key)

        trial(page, 3)
        server.kill()
        page.keyboard.press("ArrowRight")
        page.keyboard.press("Enter")
        expect(page.get_by_text("Reconnecting")).to_be_visible()
        server.start()
        trial(page, 4)
        expect(page.get_by_text("Reconnecting")).to_be_hidden()

        other = open_page(page.url)  # another device goes on, and this one catches up
        trial(other, 4)
        for device, key in ((other, "Home"), (page, "End")):
            device.keyboard.press(key)
            device.keyboard.press("Enter")
            expect(device.get_by_role("heading")).to_have_text("A few last questions")

        page.get_by_label("study was about").fill("<i>faces</i>")
        page.get_by_label("How well").fill("well")
        page.get_by_label("How old").fill("40")
        page.get_by_label("Non-binary").check()
        click(page, "Finish")
        expect(page.get_by_role("link", name="Return to Prolific")).to_have_attribute(
            "href", "https://app.prolific.com/submissions/complete?cc=C1"
        )
        page.goto(server.url)
        expect(page.get_by_role("heading")).to_have_text("Thank you")

    found = facevalue.export_study(folder)
    assert found.ratings["rating"].tolist() == [50, 0, 89, 51, 0]
    assert found.ratings["showings"].tolist()[:4] == [1, 1, 2, 1]
    assert (found.ratings["rt_ms"] > 0).all()
    answers = found.participants.loc[0, ["purpose", "age", "gender", "session_id"]]
    assert answers.tolist() == ["<i>faces</i>", 40, "Non-binary", "k"]


def test_touch_on_a_phone_without_scrolling(tmp_path, open_page):
    folder = configure(small_study(tmp_path, 1, raters=1), repeats=0, examples=0)
    with Server("study", "serve", folder) as server:
        page = open_page(server.url, **PHONE)
        consent(page)
        click(page, "Start")
        trial(page, 0)
        for width, height in ((740, 340), (320, 520), (390, 664)):
            page.set_viewport_size({"width": width, "height": height})
            for part in (".frame img", ".slider", ".answer .button"):
                expect(page.locator(part)).to_be_in_viewport(ratio=1)
        track = page.locator(".track").bounding_box()
        page.touchscreen.tap(track["x"] + 0.25 * track["width"], track["y"])
        page.get_by_role("button", name="Next").tap()
        expect(page.get_by_role("heading")).to_have_text("A few last questions")
        expect(open_page(server.url).get_by_role("heading")).to_have_text("This study is full")
    assert facevalue.export_study(folder).ratings["rating"].tolist() == [25]


def test_likert_blocks_with_practice_and_a_brief_exposure(tmp_path, open_page):
    folder = small_study(tmp_path, 1, "happy,outgoing", preset="vernon", exposure=100)
    with Server("study", "serve", folder) as server:
        page = open_page(server.url)
        click(page, "I agree")
        click(page, "Continue")
        for block in range(2):
            expect(page.get_by_role("heading")).to_have_text(f"Question {block + 1} of 2")
            click(page, "Start")
            trial(page, 2 * block)
            expect(page.get_by_text("Practice")).to_be_visible()
            expect(page.locator(".frame img")).to_have_count(0)
            page.get_by_role("radio", name="1").click()
            click(page, "Next")
            click(page, "Start")
            trial(page, 2 * block + 1)
            for key in ("9", "6", "ArrowRight", "ArrowRight", "Enter"):
                page.keyboard.press(key)
        click(page, "Finish")
        expect(page.get_by_text("Your completion code")).to_be_visible()
    ratings = facevalue.export_study(folder).ratings
    assert sorted(ratings["trait"]) == ["happy", "outgoing"]
    assert ratings["rating"].tolist() == [7, 7]
    assert (ratings["shown_ms"] > 90).all()  # a busy machine drops frames, and then it is longer
    assert (ratings["rt_ms"] > ratings["shown_ms"]).all()

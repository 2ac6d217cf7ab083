from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from facevalue import UsageError
from facevalue.reports.page import Gallery, Missing, Plot, Section, Table, Tile, write_page
from facevalue.reports.style import new_figure

TEXT = "=<b>$x^$ & 可信</b>"


@pytest.fixture
def page(tmp_path):
    numbers = pd.DataFrame({"trait": [TEXT, "calm"], "faces": [1004, 3], "r": [-0.814, np.nan]})
    with new_figure() as figure:
        figure.add_subplot().barh(numbers["trait"], numbers["faces"])
    grey = np.full((300, 200, 3), 128, np.uint8)
    blocks = [
        TEXT,
        Missing(TEXT),
        Plot("bars", figure, TEXT, numbers),
        Table("table", numbers, TEXT),
        Gallery("faces", [(TEXT, [Tile(grey, TEXT, TEXT), Tile(grey)])], TEXT),
    ]
    write_page(tmp_path / "a #1.html", TEXT, [Section(TEXT, blocks)], intro=TEXT, credit=TEXT)
    return tmp_path / "a #1.html"


def test_users_text_stays_text(page):
    assert "<b>" not in page.read_text()
    for name in ("bars.svg", "faces.svg"):
        drawing = ElementTree.parse(page.with_name("a #1-figures") / name)
        assert TEXT in drawing.getroot().itertext()
    assert f"'{TEXT}" in (page.with_name("a #1-figures") / "table.csv").read_text()


def test_figures_are_saved_and_linked(page):
    saved = {path.name for path in page.with_name("a #1-figures").iterdir()}
    assert saved == {"bars.svg", "bars.pdf", "bars.csv", "table.csv", "faces.svg"}
    assert 'href="./a%20%231-figures/bars.pdf"' in page.read_text()


def test_numbers_are_rounded_and_pictures_held_once(page):
    html = page.read_text()
    assert all(f">{cell}</td>" in html for cell in ("1,004", "−0.81", "–"))
    assert html.count("data:image/jpeg") == 1


def test_a_page_needs_an_html_name(tmp_path):
    with pytest.raises(UsageError, match=r"must end in \.html"):
        write_page(tmp_path / "report.pdf", "", [])

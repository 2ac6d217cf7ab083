import functools
import json

import pytest

import facevalue
from facevalue import omi
from facevalue.reports import peterson


@pytest.fixture
def quick(monkeypatch):
    """The whole reproduction, but with two samples a point and one edit strip."""
    from facevalue.fitting import reproduce, scores

    monkeypatch.setattr(reproduce, "curve_table", functools.partial(scores.curve_table, samples=2))
    monkeypatch.setattr(peterson, "STRIPS", ["happy"])


def test_peterson(data, quick, cli, tmp_path):
    assert cli("reproduce", "peterson", "-o", tmp_path).exit_code == 0
    results = json.loads((tmp_path / "results.json").read_text())
    for pair in results["correlations"][:2]:
        assert round(pair["ours"], 2) == pair["paper"]
    assert results["mean_r2"]["w"] == pytest.approx(0.555, abs=0.01)
    assert results["mean_r2"]["w"] + 0.2 < results["mean_r2"]["backbone"] < results["mean_ceiling"]
    assert len(results["traits"]) == 34

    html = (tmp_path / "report.html").read_text()
    assert "This needs rater ids" in html
    for figure in ("Fig. 1", "Fig. 2", "Fig. 3", "Fig. S4", "Figs. S5–S9", "Fig. S10", "Fig. S11"):
        assert f"{figure})" in html

    del results["mean_r2"]["w"]
    _, table, advice = peterson.comparison(results).blocks
    assert "ours, on W" not in table.numbers
    assert "--latents" in advice.text


def test_the_latents_are_optional(monkeypatch, tmp_path):
    from facevalue.fitting.reproduce import _latents

    monkeypatch.setattr(omi, "folder", lambda: tmp_path)
    assert _latents(None) is None


def test_an_unknown_paper():
    with pytest.raises(facevalue.UsageError, match="'peterson' or 'vernon'"):
        facevalue.reproduce("todorov")

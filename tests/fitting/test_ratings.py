import numpy as np
import pandas as pd
import pytest

import facevalue
from facevalue import omi

TRAIT = "<script>alert(1)</script>"


@pytest.fixture(scope="module")
def study():
    """Twelve raters on three traits with eight repeats each; `contrary` reverses on one trait."""
    rng = np.random.default_rng(0)
    truth = rng.normal(50, 15, (60, 1)) + rng.normal(0, 8, (60, 3))
    rows = []
    for rater in [*(f"p{number}" for number in range(11)), "contrary"]:
        for column, trait in enumerate(["age", "warm", TRAIT]):
            for trial, face in enumerate([*range(60), *range(8)]):
                flipped = rater == "contrary" and trait == "warm" and trial >= 60
                score = 100 - truth[face, column] if flipped else truth[face, column]
                rows.append((f"={face}.jpg", trait, rater, round(score + rng.normal(0, 5))))
    return pd.DataFrame(rows, columns=["stimulus", "trait", "rater", "rating"])


def test_a_rater_below_zero_is_excluded_from_that_trait(study):
    summary = facevalue.ratings(study)
    excluded = summary.raters[summary.raters["excluded"]]
    assert excluded[["rater", "trait"]].values.tolist() == [["contrary", "warm"]]
    kept = study[(study["rater"] != "contrary") | (study["trait"] != "warm")]
    expected = kept.pivot_table("rating", "stimulus", "trait")
    np.testing.assert_allclose(summary.means.loc[expected.index, expected.columns], expected)
    assert len(summary.long) == len(kept)
    assert summary.traits["ratings_per_face"].to_dict() == {TRAIT: 12, "age": 12, "warm": 11}
    assert len(facevalue.ratings(study, keep_all=True).long) == len(study)


def test_retest_is_each_raters_own_correlation(study):
    own = study.query("rater == 'p3' and trait == 'age'")["rating"].to_numpy()
    table = facevalue.ratings(study).raters.set_index(["rater", "trait"])
    assert table.loc[("p3", "age"), "retest"] == pytest.approx(np.corrcoef(own[:8], own[60:])[0, 1])


def test_repeats_do_not_inflate_agreement(study):
    once = facevalue.ratings(study.drop_duplicates(["stimulus", "trait", "rater"]))
    columns = ["alpha", "reliability", "ceiling"]
    repeated = facevalue.ratings(study, keep_all=True)
    pd.testing.assert_frame_equal(repeated.traits[columns], once.traits[columns])


def test_the_command(study, cli, tmp_path):
    study.to_csv(tmp_path / "in.csv", index=False)
    means, long, report = (tmp_path / name for name in ("means.csv", "long.csv", "report.html"))
    result = cli("ratings", tmp_path / "in.csv", "-o", means, "--long", long, "--report", report)
    assert result.exit_code == 0
    assert "Excluded 1 of 12 raters" in result.stderr
    assert "contrary (on warm)" in result.stderr
    assert result.stdout.startswith("perceived")
    assert list(pd.read_csv(means)) == ["stimulus", TRAIT, "age", "warm"]
    assert pd.read_csv(means)["stimulus"][0] == "'=0.jpg"
    assert list(pd.read_csv(long)) == ["stimulus", "trait", "rater", "rating", "repeat"]

    html = report.read_text()
    assert "<script" not in html
    assert "&lt;script&gt;alert(1)" in html
    assert "This needs the photos" in html
    saved = {path.name for path in (tmp_path / "report-figures").glob("*.pdf")}
    figures = ["responses", "retest-distributions", "correlations", "correlations-by-age"]
    assert saved == {f"{name}.pdf" for name in figures}
    assert (tmp_path / "report-figures" / "factors.csv").exists()


def test_the_report_says_what_the_data_lacks(cli, tmp_path):
    (tmp_path / "in.csv").write_text("stimulus,warm\na,1.5\nb,1.5\n")
    assert cli("ratings", tmp_path / "in.csv", "--report", tmp_path / "r.html").exit_code == 0
    html = (tmp_path / "r.html").read_text()
    for lack in (
        "needs rater ids",
        "several ratings of each face",
        "two or more traits",
        "same mean",
    ):
        assert lack in html


def test_inputs_are_never_overwritten(cli, tmp_path):
    (folder := tmp_path / "data").mkdir()
    (path := folder / "in.csv").write_text("stimulus,rating\na,1\n")
    for words in (
        [path, "-o", path],
        [path, "--long", path],
        [folder, "-o", path],
        [folder, "-o", folder / "means.csv"],
        [path, "-o", tmp_path / "a.csv", "--long", tmp_path / "a.csv"],
    ):
        assert cli("ratings", *words).exit_code == 2
    assert path.read_text() == "stimulus,rating\na,1\n"
    assert list(tmp_path.rglob("*.csv")) == [path]


def test_cronbachs_alpha_of_the_london_set(data):
    summary = facevalue.ratings(data / "london" / "attractiveness.csv")
    assert summary.traits.loc["attractiveness", "alpha"] == pytest.approx(0.999217, abs=5e-7)
    assert summary.traits.loc["attractiveness", ["faces", "raters"]].tolist() == [68, 2513]


def test_omi_gives_its_published_means_and_the_papers_correlations(data):
    published = omi.means().rename(index=str)
    means = facevalue.ratings(omi.ratings_file()).means.loc[published.index, published.columns]
    np.testing.assert_allclose(means, published, atol=1e-6)
    assert round(means["happy"].corr(means["outgoing"]), 2) == 0.93
    assert round(means["dominant"].corr(means["trustworthy"]), 2) == -0.81

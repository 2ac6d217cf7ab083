import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from study_support import Visitor, client_of, configure, continua, judge_by, small_study, swatches

import facevalue
from facevalue import omi


def test_export_keeps_ids_and_answers_apart_and_as_text(tmp_path, cli):
    folder = small_study(tmp_path, 4)
    judge = judge_by(folder, lambda file: 10 * int(file[0]))
    with client_of(folder) as client:
        Visitor(client, PROLIFIC_PID="abc123").rate(judge).finish(
            purpose='=HYPERLINK("x")\n<b>é</b>', age=31, ethnicity=["White", "East Asian"]
        )
        Visitor(client, participant="quitter").rate(judge, stop=2)
        result = cli("study", "export", folder, "-o", tmp_path / "out.csv")
    assert "Wrote 8 ratings" in result.stdout
    ratings, people = (pd.read_csv(tmp_path / f"out{end}.csv") for end in ("", "-participants"))
    assert "abc123" not in (tmp_path / "out.csv").read_text()
    assert ratings["rating"].tolist() == [10 * int(file[0]) for file in ratings["stimulus"]]
    assert ratings["repeat"].tolist() == [False] * 4 + [True] * 4
    assert set(ratings["rt_ms"]) == {800}
    assert people["platform_id"].tolist() == ["abc123", "quitter"]
    assert people["outcome"].tolist() == ["kept", "rating"]
    assert people.loc[0, ["rater", "purpose", "age", "ethnicity"]].tolist() == [
        ratings["rater"][0],
        '\'=HYPERLINK("x")\n<b>é</b>',
        31,
        "White; East Asian",
    ]
    assert len(facevalue.export_study(folder, unfinished=True).ratings) == 10


def test_answers_can_select_a_population_of_raters(tmp_path, cli):
    folder = small_study(tmp_path, 3)
    with client_of(folder) as client:
        Visitor(client).rate(lambda image: 20).finish(gender="Female", age=30)
        Visitor(client).rate(lambda image: 80).finish(gender="Male")
    words = ("study", "export", folder, "-o", tmp_path / "out.csv", "--answers")
    assert "no question 'sex'" in cli(*words, "sex").stderr
    assert cli(*words, "gender,age").exit_code == 0
    means = facevalue.ratings(tmp_path / "out.csv", raters="rater_gender=Female").means
    assert means.to_dict("list") == {"trustworthy": [20] * 3}


def test_half_an_emoji_does_not_stop_the_export(tmp_path):
    folder = small_study(tmp_path, 1)
    with client_of(folder) as client:
        headers = {"x-participant": Visitor(client).rate(lambda image: 5).token}
        body = r'{"answers": {"purpose": "cut \ud83d", "performance": "ok"}}'
        client.post(
            "/api/survey", content=body, headers=headers | {"content-type": "application/json"}
        )
    people = facevalue.export_study(folder, tmp_path / "out.csv").participants
    assert people["purpose"].tolist() == ["cut ?"]


def test_export_refuses_an_empty_study_and_its_own_files(tmp_path, cli):
    folder = small_study(tmp_path)
    assert "nobody has finished" in cli("study", "export", folder, "-o", tmp_path / "a.csv").stderr
    assert cli("study", "export", folder, "-o", folder / "stimuli.csv").exit_code == 2
    assert cli("study", "status", tmp_path).exit_code == 2


def test_awkward_names_and_likert_blocks_reach_ratings_unchanged(tmp_path):
    names = ["-1.png", "a/1.png", "b/1.png", "顔, é.png", "2.png", "2.jpg"]
    photos, traits = swatches(tmp_path / "photos", names), "happy,outgoing"
    folder = facevalue.new_study(tmp_path / "study", photos, traits, preset="vernon")
    with client_of(folder) as client:
        visitor = Visitor(client).rate(judge_by(folder, lambda file: names.index(file) + 1))
        assert visitor.respond(99, 8).json()["error"] == "A rating must be from 1 to 7."
    assert len(facevalue.export_study(folder, tmp_path / "out.csv").ratings) == 12  # no practice
    means = facevalue.ratings(tmp_path / "out.csv").means
    assert means["happy"].to_dict() == means["outgoing"].to_dict()
    assert means["happy"].to_dict() == dict(zip(names, range(1, 7), strict=True))


def test_the_report_compares_levels_with_ratings(tmp_path, cli):
    edits = continua(tmp_path / "edits", 8)
    folder = facevalue.new_study(tmp_path / "s", edits, "dominant", raters=3, counterbalance=True)
    configure(folder, title='"<script>x</script>"')
    random = np.random.default_rng(0)

    def rating(file):
        person, level = map(int, file[1:-4].split("_"))
        return round(20 + 8 * person + 6 * level + random.normal(0, 2))

    with client_of(folder) as client:
        for number in range(9):
            Visitor(client, participant=f"who{number}").rate(judge_by(folder, rating)).finish()
    assert "The study is full" in cli("study", "status", folder).stdout
    found = facevalue.export_study(folder, report=tmp_path / "report.html")
    (effect,) = found.levels.itertuples()
    assert effect.low < 6 < effect.high < effect.low + 2

    means = found.ratings.groupby("stimulus")["rating"].mean()
    person, level = means.index.str.extract(r"p(\d)_(-?\d)").astype(int).T.to_numpy()
    reference = LinearRegression().fit(np.c_[level, np.eye(8)[person]], means)
    assert effect.slope == pytest.approx(reference.coef_[0])

    page = (tmp_path / "report.html").read_text("utf-8")
    assert "Asked for and perceived" in page
    assert "<script>x" not in page
    assert "who3" not in page


def test_a_known_trait_is_recovered_from_new_to_fit(tmp_path, data, cli):
    stimuli = range(1, 61)
    photos, folder, export = omi.images(stimuli), tmp_path / "study", tmp_path / "ratings.csv"
    means = omi.means().loc[stimuli]
    truth = ((means["happy"] + means["age"]) / 2).rename(lambda number: f"{number}.jpg")
    made = cli("study", "new", folder, "--photos", *photos, "--traits", "jovial", "--raters", 12)
    assert "It needs 12 participants" in made.stdout

    random, careless = np.random.default_rng(3), []
    careful = judge_by(folder, lambda file: int(np.clip(random.normal(truth[file], 6), 0, 100)))
    with client_of(folder) as client:
        for number in range(100):
            visitor = Visitor(client, participant=f"p{number}")
            if visitor.join().is_error:
                break
            if number % 3 == 0:
                careless.append(f"p{number}")
                visitor.rate(lambda image: int(random.integers(101)))
            else:
                visitor.rate(careful)
    assert facevalue.study_status(folder).full

    people = facevalue.export_study(folder, export).participants.set_index("rater")
    negative = people[people["test_retest"] < 0]
    assert set() < set(negative["platform_id"]) <= set(careless)
    assert set(negative["outcome"]) == {"excluded"}
    summary = facevalue.ratings(export)
    assert set(summary.raters.query("excluded")["rater"]) == set(negative.index)
    assert summary.traits.loc["jovial", "fewest_ratings"] == 12

    # Leaning on the shipped traits would bring in what they know of the faces held out here.
    fitted = cli("fit", *photos, "--ratings", export, "--no-lean", "-o", tmp_path / "jovial.npz")
    assert fitted.exit_code == 0
    unseen = range(61, 81)
    predicted = facevalue.rate(omi.images(unseen), model=tmp_path / "jovial.npz")
    largest = predicted.sort_values("width").groupby("file", sort=False)["jovial"].last()
    predicted = largest[[str(path) for path in omi.images(unseen)]]
    assert np.corrcoef(predicted, omi.means().loc[unseen, ["happy", "age"]].sum(axis=1))[0, 1] > 0.8

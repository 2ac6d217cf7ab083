"""What a file leaves open gets a message; nothing is guessed in silence."""

import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facevalue import FacevalueError, UsageError, ratings, read_ratings


@pytest.fixture
def saved(tmp_path):
    def save(text, name="study.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / name

    return save


def means_of(path, **options):
    return ratings(path, **options).means.to_dict()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("image,rating,response\na,1,2\nb,2,3\n", "rating, response could each.*--rating-column"),
        ("image,face_id,rating\na,x,1\nb,x,2\n", "image, face_id could each.*--stimulus-column"),
        ("foo,bar,rating\n1,2,3\n1,3,4\n", "names the stimulus.*--stimulus-column"),
        ("image,mood\na,good\nb,bad\n", "holds the ratings.*--rating-column"),
        ("image,rating\na,1\nb,high\n", "row 3: 'high' in the column 'rating' is not a number"),
        ("Title\n\nimage,rating\na,1\nb,inf\n", "row 5: 'inf'"),
        ("image,warm,calm\na,1.5,2\nb,2,2 or 3\nc,1,1\n", "row 3: '2 or 3' in the column 'calm'"),
        ("rater,1.jpg,2.jpg\nann,1,x\nbo,2,y\n", "row 2: 'x' in the column '2.jpg'"),
        ("image,rating\na,1\n,2\n", "row 3: there is a rating but no stimulus"),
        ("image,trait,rating\na,warm,1\nb,,2\n", "row 3: there is a rating but no trait"),
        ("image,rating\na,3\nb,-99\nc,5\n", "row 3: -99 lies far outside.*--missing=-99"),
        ("image,rating\na,3,5\nb,4\nc,5\n", "row 2: there are more cells"),
        ("image,rating\n" + "a,1\n" * 2000 + "b,3,5\n", "row 2002: there are more cells"),
        ('image,rating\na,"1,234"\nb,900\n', "decimals or thousands"),
        ('image,rating\na,1\nb,2\n"c,3\nd,4\n', "quotation mark"),
        ("image,warm,calm\na,1.5,2\na,2,3\n", "row 3: the stimulus 'a' has a row already"),
        ("image,warm,warm\na,1.5,2\nb,2,3\n", "two columns are named 'warm'"),
        ("image,ann,bo,cy\na,1,2,3\nb,2,3,4\n", "traits or raters.*--layout transposed"),
        (",1,2,3\n1,4,5,6\n2,1,2,3\n", "raters or stimuli.*--layout wide"),
        ("rater,image,ask,rating\n1,a,x,1\n1,a,y,7\n1,b,x,2\n1,b,y,6\n", "--trait-column 'ask'"),
        ("image,ask,rating\na,trust,1\na,power,7\nb,trust,2\nb,power,6\n", "--trait-column 'ask'"),
        ("rater,group,X1,X2\n1,trusty,1,2\n2,dominant,6,7\n", "--trait-column 'group'"),
        ("file,face,rating\na.jpg,1,3\nb.jpg,1,4\n", "face, file could each"),
        ("rater,7,8\nX001,1,2\nX002,3,x\n", "column 3: 'x'"),
        ("f,f,f,sex\n20,30,25,age\n1,2,3,X001\n", "names the stimulus"),
        ("image,rating,repeat\na,1,maybe\nb,2,no\n", "should mark repeats"),
        ("1.jpg,5\n2.jpg,6\n3.jpg,4\n", "header"),
        ("image,rating\n", "no ratings were found"),
        ("", "no ratings were found"),
        ("image,rating\ncafé,1\n".encode("cp1252"), "not UTF-8.*--encoding"),
        ("image,rating\na,1\n".encode("utf-16"), "not UTF-8.*--encoding"),
        (bytes(range(128)) * 9, "not UTF-8"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "bytes",
)
def test_the_message_names_the_cause_and_the_fix(saved, text, message):
    with pytest.raises(FacevalueError, match=message) as raised:
        read_ratings(saved(text))
    assert "study.csv" in str(raised.value)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("image,rating,response\na,1,2\n", {"rating_column": "Response"}, {"study": {"a": 2}}),
        ("foo,bar\n7,2\n7,4\n", {"stimulus_column": "foo"}, {"bar": {"7": 3}}),
        ("image,ann,bo,cy\na,1,2,6\n", {"layout": "transposed"}, {"study": {"a": 3}}),
        (",1,2\n1,4,5\n2,2,2\n", {"layout": "wide", "trait": "w"}, {"w": {"1": 3, "2": 3.5}}),
        ("image,rating\na,3\na,-99\na,?\n", {"missing": [-99, "?"]}, {"study": {"a": 3}}),
        ("image,rating\né,1\n".encode("cp1252"), {"encoding": "cp1252"}, {"study": {"é": 1}}),
        ("image\trating\na\t1\n".encode("utf-16"), {"encoding": "utf-16"}, {"study": {"a": 1}}),
        ("image,rating\na,0\na,NA\na,\na,n/a\na,4\n", {}, {"study": {"a": 2}}),
        (
            "image,rating\na,7 - very much\na,1 (not at all)\nb,−2\n",
            {},
            {"study": {"a": 4, "b": -2}},
        ),
        ("image;warm\n001;1,234\n1;2\n", {}, {"warm": {"001": 1.234, "1": 2}}),
        ("image,trait,rating\na,Warm,1\na, warm ,2\na,Warm,6\n", {}, {"Warm": {"a": 3}}),
        ("image,rating,block\na,7,practice\na,1,main\n", {}, {"study": {"a": 1}}),
        ("image,mean,sd,n\na,1.5,1,9\nMean,1.5,1,9\n", {}, {"study": {"a": 1.5}}),
        ("rater,f1,f2,Mean\nann,1,3,2\nbo,3,3,3\nTotal,4,6,5\n", {}, {"study": {"f1": 2, "f2": 3}}),
        ("rater,age,anna,ben\n1,30,1,3\n2,40,3,5\n", {}, {"study": {"anna": 2, "ben": 4}}),
        ("rater,f1_trust,f1_calm\n1,1,3\n", {}, {"trust": {"f1": 1}, "calm": {"f1": 3}}),
        ("candidate,warm,Calm\nJo Li,1.5,2\n", {}, {"warm": {"Jo Li": 1.5}, "calm": {"Jo Li": 2}}),
        ("image,rating\nx/a/1.jpg,1\nx/b/1.jpg,2\n", {}, {"study": {"a/1.jpg": 1, "b/1.jpg": 2}}),
        ("image,rating\nhttp://localhost/a%20b.png?v=2,1\n", {}, {"study": {"a b.png": 1}}),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_the_right_value(saved, text, options, expected):
    assert means_of(saved(text), **options) == expected


def test_a_questionnaire_score_among_the_faces_is_no_face(saved):
    text = "rater,X01,X02,X03,X04,phq9\nann,1,2,3,4,21\nbo,7,5,3,4,2\n"
    assert list(means_of(saved(text))["study"]) == ["01", "02", "03", "04"]


def test_a_second_showing_is_a_repeat(saved):
    long = read_ratings(saved("rater,image,rating\n1,a,1\n2,a,2\n1,b,3\n1,c,3\n1,a,4\n")).table
    assert long["repeat"].tolist() == [False, False, False, False, True]
    wide = read_ratings(saved("rater,X1,X2,X1\nann,1,2,3\n")).table
    assert wide[["stimulus", "repeat"]].values.tolist() == [["1", False], ["2", False], ["1", True]]


@pytest.mark.parametrize(
    ("raters", "mean"),
    [
        ("Rater_Sex=Female", 1.5),
        (["rater_sex=female", "rater_age=25:"], 2),
        ({"rater_age": [20, 40]}, 3.5),
        (["rater_sex=female,male"], 3),
    ],
)
def test_one_population(saved, raters, mean):
    path = saved("rater_sex,rater_age,X1,X2\nfemale,20,1,1\nfemale,30,2,2\nmale,40.0,6,6\n")
    assert means_of(path, raters=raters)["study"]["1"] == mean


def test_a_population_that_is_not_there(saved):
    path = saved("sex,X1,X2\nfemale,1,1\nmale,6,6\n")
    with pytest.raises(FacevalueError, match="no row has sex=woman; it holds female, male"):
        read_ratings(path, raters="sex=woman")
    with pytest.raises(UsageError, match="no column 'gender' for --raters; it has sex"):
        read_ratings(path, raters="gender=male")


def test_files_of_different_traits_are_never_pooled(saved):
    saved("rater,X1,X2\nann,1,2\n", "wide/warm.csv")
    wide = saved("rater,X1,X2\nann,6,7\n", "wide/calm.csv").parent
    assert means_of(wide) == {"calm": {"1": 6, "2": 7}, "warm": {"1": 1, "2": 2}}

    files = [saved(f"rater,image,rating\nann,a,{n}\n", f"long/{t}.csv") for n, t in enumerate("ab")]
    assert means_of(files) == {"a": {"a": 0}, "b": {"a": 1}}
    with pytest.raises(FacevalueError, match="name each file instead of their folder"):
        read_ratings(files[0].parent)


def test_a_workbook_of_several_tables_needs_a_choice(tmp_path):
    book = openpyxl.Workbook()
    for number, page in enumerate([book.active, book.create_sheet("Second")]):
        page.append(["image", "warm"])
        page.append(["001", number])
    book.save(tmp_path / "study.xlsx")
    with pytest.raises(FacevalueError, match="Sheet, Second; choose one with --sheet"):
        read_ratings(tmp_path / "study.xlsx")
    assert means_of(tmp_path / "study.xlsx", sheet="Second") == {"warm": {"001": 1}}


@pytest.mark.parametrize("name", ["a.zip", "a.xlsx", "a.parquet", "a.xls", "a.sav"])
def test_a_file_that_is_not_what_its_name_says(saved, name):
    if name.endswith("parquet"):
        pytest.importorskip("pyarrow")
    with pytest.raises(FacevalueError, match=f"{name}.*save it"):
        read_ratings(saved("image,rating\na,1\n", name))


def test_a_zip_past_the_limit_is_not_unpacked(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", "image,rating\n" + "a,1\n" * 1000)
    monkeypatch.setattr("facevalue.judgments.sheets.MAX_BYTES", 1000)
    with pytest.raises(FacevalueError, match="over the limit"):
        read_ratings(tmp_path / "a.zip")


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    st.lists(
        st.lists(
            st.sampled_from(
                ["image", "rating", "rater", "trait", "X1", "1", "2.5", "", "a.jpg", "warm", '"']
            ),
            min_size=1,
            max_size=4,
        ),
        max_size=5,
    )
)
def test_any_table_gives_ratings_or_a_message(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text("\n".join(map(",".join, rows)))
    try:
        means = ratings(path).means
    except FacevalueError as error:
        assert "any.csv" in str(error)  # noqa: PT017
    else:
        assert np.isfinite(means.stack().dropna()).all()


def test_a_table_of_means_reads_back(tmp_path):
    names = ["=1+1", "<b>bold</b>", "可信", "-ish", "IQ", "🙂"]
    long = pd.DataFrame(
        [(face, trait, n + face / 4) for face in (1, 2, 3) for n, trait in enumerate(names)],
        columns=["stimulus", "trait", "rating"],
    )
    first = ratings(long, tmp_path / "means.csv", long=tmp_path / "long.tsv").means
    assert set(first) == set(names)
    assert means_of(tmp_path / "means.csv") == means_of(tmp_path / "long.tsv") == first.to_dict()


def two_groups(agreement, seed):
    """Twenty raters, in groups whose impressions of forty faces correlate as given."""
    random = np.random.default_rng(seed)
    first, other = random.normal(size=(2, 40))
    minds = {"A": first, "B": agreement * first + (1 - agreement**2) ** 0.5 * other}
    rows = [
        (f"{group}{rater}", group, f"{face}.jpg", 50 + 10 * (impression + random.normal()))
        for group, impressions in minds.items()
        for rater in range(10)
        for face, impression in enumerate(impressions)
    ]
    return pd.DataFrame(rows, columns=["rater", "arm", "image", "rating"])


@pytest.mark.parametrize("seed", range(5))
def test_groups_that_rated_different_things_are_not_averaged(seed):
    with pytest.raises(FacevalueError, match="--trait-column 'arm'"):
        read_ratings(two_groups(-0.3, seed))
    assert set(read_ratings(two_groups(0, seed), trait_column="arm").table["trait"]) == {"A", "B"}
    assert read_ratings(two_groups(0.8, seed)).table["trait"].nunique() == 1

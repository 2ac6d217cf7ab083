"""The sections of a report that need ratings alone."""

import itertools
from collections.abc import Mapping

import numpy as np
import pandas as pd

from facevalue.errors import FacevalueError
from facevalue.judgments.summary import RatingsSummary
from facevalue.reports import plots
from facevalue.reports.page import Block, Missing, Plot, Section, Table
from facevalue.stats.correlations import FEWEST, clustered_correlations, correlations_by_age
from facevalue.stats.factors import factor_analysis

PAPER_PAIRS = (("trustworthy", "dominant"), ("trustworthy", "smart"), ("attractive", "smart"))
MAX_PLOTTED = 100  # traits; tables hold them all
NEEDS_SINGLE_RATINGS = (
    "This needs several ratings of each face, and the data has only one or a mean."
)
_NEEDS_PHOTOS = "This needs the photos: facevalue fit PHOTOS --ratings RATINGS --report REPORT."


def ratings_sections(summary: RatingsSummary) -> list[Section]:
    """The report of `facevalue ratings`."""
    return [
        *agreement_sections(summary),
        *structure_sections(summary.means),
        extremes_section(summary.means),
        Section("Prediction, edits and learning curves", [Missing(_NEEDS_PHOTOS)]),
    ]


def agreement_sections(summary: RatingsSummary) -> list[Section]:
    return [
        Section("The ratings", summary.notes),
        Section("Agreement between raters", _agreement(summary)),
        Section("Test–retest reliability", _retest(summary.raters)),
        Section("Response distributions", _responses(summary)),
    ]


def structure_sections(means: pd.DataFrame, age: pd.Series | None = None) -> list[Section]:
    """`age` is the faces' predicted age, for ratings that have none."""
    varied = means.loc[:, means.max() > means.min()].iloc[:, :MAX_PLOTTED]
    return [
        Section("Correlations between traits", _correlations(varied)),
        Section("Correlations by age", _by_age(varied, age)),
        Section("Factors", _factors(varied)),
    ]


def extremes(means: pd.DataFrame, count: int = 10) -> pd.DataFrame:
    """Each trait's highest and lowest faces, the most extreme first."""
    rows = []
    for trait, column in means.iloc[:, :MAX_PLOTTED].items():
        taken = min(count, column.count() // 2)
        for end, faces in ("highest", column.nlargest(taken)), ("lowest", column.nsmallest(taken)):
            rows += [(trait, end, rank, *face) for rank, face in enumerate(faces.items(), 1)]
    return pd.DataFrame(rows, columns=["trait", "end", "rank", "stimulus", "mean"])


def extremes_section(means: pd.DataFrame) -> Section:
    ends = extremes(means).groupby(["trait", "end"], sort=False)["stimulus"].agg(", ".join)
    caption = "The stimuli with the highest and lowest means. The report of a fit shows them."
    return Section("Highest and lowest faces", [Table("extremes", ends.reset_index(), caption)])


def has_single_ratings(summary: RatingsSummary) -> bool:
    return bool((summary.traits["ratings_per_face"] > 1).any())


def _agreement(summary: RatingsSummary) -> list[Block]:
    if not has_single_ratings(summary):
        return [Missing(NEEDS_SINGLE_RATINGS)]
    names: Mapping[str, str] = {
        "faces": "faces",
        "raters": "raters",
        "excluded": "excluded",
        "ratings_per_face": "median ratings per face",
        "fewest_ratings": "fewest",
        "alpha": "Cronbach’s α",
        "reliability": "split-half r²",
        "ceiling": "noise ceiling",
    }
    table = summary.traits[list(names)].round({"ratings_per_face": 0})
    table = table.astype({"ratings_per_face": int}).rename(columns=names).dropna(axis=1, how="all")
    caption = (
        "Split-half r² is the squared correlation between the face means of two random halves of "
        "the ratings, averaged over 100 splits. The noise ceiling is the R² that a perfect model "
        "would reach against the means of all the ratings. Repeated showings are left out."
    )
    blocks: list[Block] = [Table("agreement", table.reset_index(), caption, decimals=3)]
    if summary.raters.empty:
        blocks.append(Missing("Cronbach’s α needs rater ids, and the data has none."))
    return blocks


def _retest(raters: pd.DataFrame) -> list[Block]:
    if raters.empty:
        return [Missing("This needs rater ids, and the data has none.")]
    tested = raters.dropna(subset="retest")
    if tested.empty:
        return [Missing("This needs raters who saw three or more faces twice, and there are none.")]
    groups = raters.groupby("trait", observed=True)
    table = pd.DataFrame(
        {
            "raters": groups.size(),
            "with repeats": groups["retest"].count(),
            "median r": groups["retest"].median(),
            "% excluded": 100 * groups["excluded"].mean(),
        }
    )
    bins = _histograms(tested, "retest", np.linspace(-1, 1, 21))
    return [
        Table(
            "retest",
            table.reset_index(),
            "Each rater’s correlation between the first and a later showing of the same faces, "
            "before anyone was excluded (Peterson et al., Table 1).",
        ),
        Plot(
            "retest-distributions",
            plots.distributions(bins, "test–retest r", cut=0),
            "How the raters’ correlations are spread (Fig. S3). Those below 0 are red. The bar "
            "spans the middle half, and the dot is the median.",
            bins,
        ),
    ]


def _responses(summary: RatingsSummary) -> list[Block]:
    bins = _histograms(summary.long, "rating")
    single = has_single_ratings(summary)
    caption = (
        f"{'The single responses' if single else 'The faces’ values'} on each perceived trait "
        "(Peterson et al., Fig. S4). The bar spans the middle half, and the dot is the median."
    )
    return [Plot("responses", plots.distributions(bins, "rating"), caption, bins)]


def _histograms(table: pd.DataFrame, column: str, edges: np.ndarray | None = None) -> pd.DataFrame:
    parts = []
    groups = table.groupby("trait", observed=True)[column]
    for trait, series in itertools.islice(groups, MAX_PLOTTED):
        values = series.to_numpy()
        counts, bounds = np.histogram(values, _edges(values) if edges is None else edges)
        first, median, third = np.quantile(values, [0.25, 0.5, 0.75])
        quartiles = {"quartile_1": first, "median": median, "quartile_3": third}
        bins = {"low": bounds[:-1], "high": bounds[1:], "count": counts}
        parts.append(pd.DataFrame({"trait": trait, **bins, **quartiles}))
    return pd.concat(parts, ignore_index=True)


def _edges(values: np.ndarray) -> np.ndarray:
    """Bins that each hold equally many of a scale's whole steps, centred on its ends."""
    low, high = values.min(), values.max()
    if (values % 1).any():
        return np.histogram_bin_edges(values, 20)
    step = max(np.round((high - low) / 20), 1)
    return np.arange(low - step // 2 - 0.5, high + step, step)


def _correlations(means: pd.DataFrame) -> list[Block]:
    if means.shape[1] < 2 or len(means) < 3:
        return [Missing("This needs two or more traits, rated on the same faces.")]
    matrix = clustered_correlations(means)
    caption = (
        "Correlations between the faces’ means on the perceived traits, ordered by hierarchical "
        "clustering of the signed values (Peterson et al., Fig. 2)."
    )
    numbers = matrix.reset_index(names="")
    return [Plot("correlations", plots.correlation_matrix(matrix), caption, numbers)]


def _by_age(means: pd.DataFrame, predicted: pd.Series | None) -> list[Block]:
    named = {trait.casefold(): trait for trait in means.columns}
    age = means[named["age"]] if "age" in named else predicted
    others = means.drop(columns=named.get("age", []))
    if age is None or others.shape[1] < 2:
        return [Missing("This needs a trait named age and two others, rated on the same faces.")]
    if age.count() < 2 * FEWEST:
        return [Missing(f"This needs {2 * FEWEST} or more faces, and there are {age.count()}.")]
    pairs = [(named[a], named[b]) for a, b in PAPER_PAIRS if a in named and b in named]
    if not pairs:
        strength = others.corr().abs().fillna(0)
        pairs = sorted(
            itertools.combinations(others.columns, 2), key=lambda pair: -strength[pair[0]][pair[1]]
        )[:3]
    window = 10.0 if age.max() > 15 else float(f"{(age.max() - age.min()) / 5:.1g}")
    parts = [
        correlations_by_age(means[a], means[b], age, window).assign(first=a, second=b)
        for a, b in pairs
    ]
    table = pd.concat(parts)[["first", "second", "age", "below", "above", "around"]]
    caption = (
        "Correlations between two traits among faces below, above and around an age (Peterson et "
        f"al., Fig. S10). A point needs {FEWEST} faces."
        + ("" if "age" in named else " Age was not rated, so it is the shipped model’s prediction.")
    )
    return [Plot("correlations-by-age", plots.age_correlations(table, window), caption, table)]


def _factors(means: pd.DataFrame) -> list[Block]:
    try:
        solution = factor_analysis(means)
    except FacevalueError as error:
        return [Missing(f"Not done: {error}.")]
    loadings = solution.loadings
    strongest = pd.DataFrame(
        {"on": loadings.abs().idxmax(axis=1), "by": -loadings.abs().max(axis=1)}
    )
    table = loadings.assign(communality=solution.communalities)
    table = table.loc[strongest.sort_values(["on", "by"]).index]
    shares = ", ".join(f"{share:.0%}" for share in solution.variance)
    caption = (
        f"Principal-axis loadings after varimax rotation, over {solution.n:,} faces, with a factor "
        f"for each eigenvalue above 1 (Vernon et al.). Shares of the variance: {shares}."
    )
    blocks: list[Block] = [Table("factors", table.reset_index(names="trait"), caption)]
    return [*blocks, Missing(solution.warning)] if solution.warning else blocks

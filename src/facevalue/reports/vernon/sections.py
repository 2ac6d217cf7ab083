"""The report's text, tables and figures."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from facevalue.attributes.names import ATTRIBUTES, NAMES
from facevalue.reports.page import Gallery, Missing, Plot, Section, Table, Tile
from facevalue.reports.style import BLUE, GREY, INK, ORANGE, PALE, new_figure
from facevalue.reports.vernon import paper
from facevalue.reports.vernon.findings import Findings
from facevalue.reports.vernon.validation import design
from facevalue.traits.factors import top_traits
from facevalue.traits.names import FACTORS

_LABELS = {column: f"{column[:2]} {name}" for column, name in zip(ATTRIBUTES, NAMES, strict=True)}


def sections(
    found: Findings, figure_3: list[tuple[str, list[Tile]]], stimuli: dict[str, np.ndarray]
) -> list[Section]:
    cartoons = Gallery(
        "figure-3",
        figure_3,
        "Fig. 3. Each factor from its lowest score (−1) to its highest, drawn upright. These faces "
        "were aligned, so they say next to nothing about tilt. Hair is not among the attributes, "
        "and is the same in all.",
        size=124,
    )
    return [
        _linear(found),
        _factors(found),
        _networks(found),
        _table_1(found),
        Section("The factors as cartoons", [cartoons]),
        _validation(found, stimuli),
    ]


def _linear(found: Findings) -> Section:
    accuracy = found.linear.accuracy
    table = pd.DataFrame(
        {
            "perceived factor": FACTORS,
            "r, paper": paper.LINEAR_R,
            "r, here": accuracy["r"].to_numpy(),
            "r, white faces": found.linear_white.accuracy["r"].to_numpy(),
            "training r, paper": paper.TRAINING_R,
            "training r, here": accuracy["training_r"].to_numpy(),
        }
    )
    low, span = found.scores.min(), found.scores.max() - found.scores.min()
    rated, predicted = (
        2 * (each - low) / span - 1 for each in (found.scores, found.linear.predicted)
    )
    numbers = rated.add_suffix(" rated").join(predicted.add_suffix(" predicted")).reset_index()
    return Section(
        "The linear model",
        [
            f"The 65 attributes account for {(accuracy['r'] ** 2).mean():.0%} of the variance in "
            "the factor scores of faces that the model has not seen. The paper has 58%.",
            Table(
                "linear",
                table,
                f"The mean over {found.repeats} ten-fold cross-validations, each with eight folds "
                f"to train, one to validate and one to test; the SD is at most "
                f"{accuracy['sd'].max():.3f}. The paper's faces were all of Caucasian appearance, "
                f"so the model is also fitted to the {len(found.linear_white.predicted)} faces "
                "rated over 50 on white.",
            ),
            Plot(
                "figure-2",
                _scatter(rated, predicted),
                "Fig. 2. People's factor scores and their predictions, scaled from −1 to 1, in the "
                "first cross-validation.",
                numbers,
            ),
        ],
    )


def _factors(found: Findings) -> Section:
    factors = found.factors
    table = factors.loadings.assign(communality=factors.communalities).rename_axis("trait")
    caption = (
        f"Principal axes with varimax rotation, which account for {factors.variance.sum():.0%} of "
        "the variance. The scores are Anderson–Rubin's. High gender is masculine, so this "
        "dominance is nearer to masculinity than the paper's, and easier to predict. "
    )
    return Section(
        "The three factors", [Table("loadings", table.reset_index(), caption + factors.warning)]
    )


def _networks(found: Findings) -> Section:
    linear, networks = found.linear.accuracy["r"], found.networks
    table = pd.DataFrame(
        {
            "perceived factor": FACTORS,
            "linear r": linear.to_numpy(),
            "best network's r": networks.max().to_numpy(),
            "5 units, here": networks.reindex([5]).to_numpy()[0],
            "5 units, paper": paper.FIVE_HIDDEN_R,
            "trend, here": found.hidden_trend.to_numpy(),
            "trend, paper": paper.HIDDEN_TREND,
        }
    )
    return Section(
        "Hidden units",
        [
            Plot(
                "hidden-units",
                _curves(networks, linear),
                "Networks with sigmoid hidden units, trained by Levenberg–Marquardt with early "
                f"stopping. Each point is the mean of {found.network_repeats} ten-fold "
                "cross-validations, where the paper has 100. The three factors share the hidden "
                "units, so one or two cannot carry them all.",
                networks.reset_index(),
            ),
            Table("networks", table, "The trend is the correlation of r with the number of units."),
        ],
    )


def _table_1(found: Findings) -> Section:
    signs, table = found.signs, found.table_1
    shown = table.assign(here=table["r"].where(table["significant"]), paper=table["r_paper"])
    wide = {"attribute": list(_LABELS.values())}
    for factor, short in zip(FACTORS, ("App", "Yo-At", "Dom"), strict=True):
        rows = shown[shown["factor"] == factor]
        wide |= {f"{short}, {who}": list(rows[who]) for who in ("paper", "here")}
    other = found.other_sign.replace({"attribute": _LABELS})
    other = other[["attribute", "factor", "r_paper", "r", "r_white", "significant"]]
    other.columns = pd.Index(
        ["attribute", "factor", "paper", "here", "white faces", "significant here"]
    )
    return Section(
        "Attributes and factors",
        [
            f"Of the paper's {signs['significant_in_paper']} significant correlations, "
            f"{signs['same_sign']} have the same sign here, and {signs['same_sign_white']} among "
            f"the white faces. Of the {signs['significant_here_too']} that are significant here "
            f"too, {signs['significant_with_same_sign']} do.",
            Plot(
                "table-1-agreement",
                _agreement(table),
                "The paper's significant correlations against ours; over all three factors, "
                f"r = {signs['correlation']:.2f}. Orange ones differ in sign. The file holds all "
                "195 correlations.",
                table,
            ),
            Table("table-1-other-sign", other, "The correlations whose sign differs."),
            Table(
                "table-1",
                pd.DataFrame(wide),
                "Table 1. Pearson correlations that survive Bonferroni's correction (p < .05/195) "
                "with approachability, youthful-attractiveness and dominance.",
            ),
        ],
    )


def _validation(found: Findings, stimuli: dict[str, np.ndarray]) -> Section:
    tiles = [
        Tile(stimuli[str(name)], ", ".join(f"{level:g}" for level in row).replace("-", "−"))
        for name, row in design().iterrows()
    ]
    rows = [
        ("Neutral and extremes", tiles[:7]),
        ("Pairs of extremes", tiles[7:13]),
        ("", tiles[13:]),
    ]
    ours = found.validation.rho
    theirs = pd.DataFrame(paper.TABLE_2, ours.index, ours.columns)
    table = pd.concat({"our predictor": ours, "the paper's people": theirs}, names=["rater"])
    traits = "; ".join(f"{factor}: {', '.join(top)}" for factor, top in top_traits().items())
    return Section(
        "Validation",
        [
            Gallery(
                "validation-cartoons",
                rows,
                "The 19 stimuli, with their levels of the three factors. They are in cartoons/, "
                "and six for practice in cartoons/practice/.",
                size=124,
            ),
            Table(
                "table-2",
                table.reset_index(),
                "Table 2, with facevalue's predictor as the rater, not people. Spearman's ρ of the "
                "rated factors (down) with the expected ones (across). A rated factor is the mean "
                f"of its three top traits, weighted by loading ({traits}).",
            ),
            Missing(
                "The tests of discriminant validity compare raters, so they need people. Have the "
                "cartoons rated (facevalue study new STUDY --photos cartoons --preset vernon) and "
                "give the ratings to facevalue.validate_cartoons."
            ),
        ],
    )


def _scatter(rated: pd.DataFrame, predicted: pd.DataFrame) -> Figure:
    with new_figure(height=2.6) as figure:
        for axes, factor in zip(figure.subplots(1, 3, sharey=True), FACTORS, strict=True):
            axes.axline((0, 0), slope=1, color=PALE, zorder=0)
            axes.scatter(rated[factor], predicted[factor], 5, BLUE, alpha=0.45, linewidths=0)
            axes.text(-1.1, 1.05, f"r = {rated[factor].corr(predicted[factor]):.2f}")
            axes.set(title=factor, xlabel="rated", xlim=(-1.2, 1.2), ylim=(-1.2, 1.2), aspect=1)
        figure.axes[0].set_ylabel("predicted")
    return figure


def _curves(networks: pd.DataFrame, linear: pd.Series) -> Figure:
    with new_figure(height=2.5) as figure:
        for number, (axes, factor) in enumerate(
            zip(figure.subplots(1, 3, sharey=True), FACTORS, strict=True)
        ):
            axes.axhline(linear[factor], color=INK, linewidth=0.9, label="linear, here")
            axes.plot(networks[factor], "o-", color=BLUE, markersize=2.5, label="network, here")
            axes.axhline(paper.LINEAR_R[number], color=ORANGE, linewidth=0.9, label="linear, paper")
            axes.plot(
                5, paper.FIVE_HIDDEN_R[number], "D", color=ORANGE, ms=3.5, label="network, paper"
            )
            axes.set(title=factor, xlabel="hidden units", xticks=[1, 5, 10, 15, 20], ylim=(0, 1))
        figure.axes[0].set_ylabel("r on unseen faces")
        figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def _agreement(table: pd.DataFrame) -> Figure:
    with new_figure(height=2.6) as figure:
        for axes, factor in zip(figure.subplots(1, 3, sharey=True), FACTORS, strict=True):
            rows = table[table["factor"] == factor].dropna(subset="r_paper")
            colours = np.where(rows["r"] * rows["r_paper"] > 0, BLUE, ORANGE)
            axes.axline((0, 0), slope=1, color=PALE, zorder=0)
            axes.axhline(0, color=GREY, linewidth=0.4)
            axes.axvline(0, color=GREY, linewidth=0.4)
            axes.scatter(rows["r_paper"], rows["r"], 12, colours, linewidths=0)
            axes.set(
                title=factor, xlabel="r in the paper", xlim=(-0.9, 0.9), ylim=(-0.9, 0.9), aspect=1
            )
        figure.axes[0].set_ylabel("r here")
    return figure

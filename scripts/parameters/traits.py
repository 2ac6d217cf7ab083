"""Fit the shipped heads to OMI's mean ratings, on features from the path that users run."""

from dataclasses import replace

import numpy as np

from facevalue import omi
from facevalue.fitting.features import encode_photos
from facevalue.photos.collect import collect
from facevalue.traits.factors import factor_scores
from facevalue.traits.heads import fit_heads
from facevalue.traits.model import SHIPPED
from facevalue.traits.names import FACTORS
from facevalue.traits.reference import save_reference

ABOUT = {"data": "One Million Impressions (Peterson et al., 2022)", "licence": "CC BY-NC-SA 4.0"}


def build() -> None:
    features = np.stack([each.features for each in encode_photos(list(collect(omi.images())))])
    save_reference(features)
    means = omi.means()
    model = fit_heads(features, means.join(factor_scores(means)), info=ABOUT)
    factor = np.isin(model.traits, FACTORS)  # already in SD of the adult faces
    replace(
        model,
        limits=np.where(factor, model.limits, [[0], [100]]),
        mean=np.where(factor, 0, model.mean),
        sd=np.where(factor, 1, model.sd),
    ).save(SHIPPED)

"""The OMI traits and the three factors as directions in the W of NVIDIA's FFHQ config-f.

The latents are A. Sobieszek's inversions of the OMI faces (github.com/AdamSobieszek/manipy, MIT).
"""

from facevalue import omi
from facevalue.spaces.stylegan.heads import SHIPPED, fit_latent_heads
from facevalue.spaces.stylegan.npy import read_latents
from facevalue.traits.factors import factor_scores


def build() -> None:
    means = omi.means()
    latents = read_latents(omi.folder() / "w_latents.npy")
    fit_latent_heads(latents, means.join(factor_scores(means))).save(SHIPPED)

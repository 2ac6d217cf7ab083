"""Which direction in one network's W each trait has. No network is ever given another's."""

import logging
import threading
from collections.abc import Sequence

import numpy as np
from torch import Tensor

from facevalue.photos.find import find_faces
from facevalue.spaces.stylegan.frame import aligned_face
from facevalue.spaces.stylegan.generator import Generator, to_pixels
from facevalue.spaces.stylegan.heads import LatentHeads, own_heads, shipped_heads
from facevalue.spaces.stylegan.samples import described_samples
from facevalue.stats.ridge import fit_ridge
from facevalue.traits.backbone import IDENTITY
from facevalue.traits.features import face_features
from facevalue.traits.model import TraitModel, load_model

log = logging.getLogger(__name__)

# Heads from another W agree with the predictor at r = 0 ± 0.15 over this many samples, at most.
CHECKED_SAMPLES = 48
HOLDS = 0.4
_FITTED = (128, 1024)  # the fewest and the most samples to fit directions to
_PSI = 0.75  # of the rated samples


class Directions:
    """Heads that were fitted to people's ratings where they hold, else fitted to the predictor."""

    def __init__(self, generator: Generator) -> None:
        self._generator = generator
        self._lock = threading.Lock()
        self._known: dict[bytes, np.ndarray] = {}
        self._said: set[str] = set()

    def weights(self, model: TraitModel, traits: Sequence[str]) -> np.ndarray:
        """Each trait's change per unit of w, [width, traits]."""
        own = own_heads(model)
        key = model.select(traits).weights.tobytes() + (own.weights.tobytes() if own else b"")
        with self._lock:
            if key not in self._known:
                self._known[key] = self._find(model, own, traits)
            return self._known[key]

    def agreement(self, heads: LatentHeads, model: TraitModel) -> float:
        """How well the heads hold on a few of this network's samples."""
        return agreement(heads, model, *self._rated(CHECKED_SAMPLES))

    def draws_faces(self) -> bool:
        return self._samples(CHECKED_SAMPLES)[1][:, 0].mean() >= 0.5

    def _find(
        self, model: TraitModel, own: LatentHeads | None, traits: Sequence[str]
    ) -> np.ndarray:
        found: dict[str, np.ndarray] = {}
        if own and set(own.traits) & set(traits) and self._hold(own, model, "model's"):
            found |= dict(zip(own.traits, own.weights.T, strict=True))
        shipped = [trait for trait in traits if trait not in found and _is_shipped(model, trait)]
        if shipped and self._hold(heads := shipped_heads(), load_model(), "shipped"):
            found |= {trait: heads.weights[:, heads.traits.index(trait)] for trait in shipped}
        if rest := [trait for trait in traits if trait not in found]:
            if not self.draws_faces():
                self._say(
                    f"This network draws no faces, so its directions for {', '.join(rest)} "
                    "and the ratings of its images mean nothing."
                )
            latents, features = self._rated(int(np.clip(2 * self._generator.width, *_FITTED)))
            weights = fit_ridge(latents, model.select(rest).predict(features)).weights
            found |= dict(zip(rest, weights.T, strict=True))
        return np.column_stack([found[trait] for trait in traits])

    def _hold(self, heads: LatentHeads, model: TraitModel, whose: str) -> bool:
        if heads.network == self._generator.identity:
            return True
        if heads.network or heads.width != self._generator.width:
            why = "belong to another network"
        elif (r := self.agreement(heads, model)) < HOLDS:
            why = f"do not hold in this network (r = {r:.2f} with its rated samples)"
        else:
            return True
        self._say(f"The {whose} directions {why}; using ones fitted to its own rated samples.")
        return False

    def _rated(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The samples' latents and features, without the few that show no face."""
        latents, rows = self._samples(count)
        kept = rows[:, 0] > 0 if self.draws_faces() else slice(None)
        return latents[kept], rows[kept, 1:]

    def _samples(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        name, label = f"rated by {IDENTITY}", "Rating the network's samples, once"
        return described_samples(self._generator, _rate, count, psi=_PSI, name=name, label=label)

    def _say(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            log.warning("%s", message)


def agreement(
    heads: LatentHeads, model: TraitModel, latents: np.ndarray, features: np.ndarray
) -> float:
    """The correlation, over faces, of ratings from their latents and from their images.

    It is the mean over the traits.
    """
    shared = [trait for trait in heads.traits if trait in model.traits]
    expected = heads.predict(latents)[:, [heads.traits.index(trait) for trait in shared]]
    rated = model.select(shared).predict(features)
    with np.errstate(invalid="ignore", divide="ignore"):
        r = np.corrcoef(expected.T, rated.T).diagonal(len(shared))
    return float(np.nan_to_num(r).mean())


def _rate(images: Tensor) -> np.ndarray:
    """For each image, whether it shows a face, and then its features."""
    rows = []
    for pixels in to_pixels(images):
        faces = find_faces(pixels)
        face = max(faces, key=lambda face: face.size, default=aligned_face(pixels.shape))
        rows.append(np.r_[bool(faces), face_features(pixels, face)])
    return np.array(rows)


def _is_shipped(model: TraitModel, trait: str) -> bool:
    """Whether the trait is OMI's, and not one that a user has fitted under the same name."""
    shipped = load_model()
    return trait in shipped.traits and np.array_equal(
        model.select([trait]).weights, shipped.select([trait]).weights
    )

"""The time of a render and of a calibrated edit, in passes of the backbone in PyTorch fp32.

FACEVALUE_DATA must hold `london/`. Photos are aligned to 1024 px first; the last row is one of
them enlarged to 48 megapixels.
"""

import statistics
from functools import partial

import torch
from baseline import load_network, seconds
from editing_strength import TRAITS

import facevalue
from facevalue import omi
from facevalue.photos.align import align_face
from facevalue.photos.find import choose_face
from facevalue.photos.opencv import cv2
from facevalue.photos.read import read_photo


def fp32_pass() -> float:
    """Seconds for the backbone as published: in PyTorch, with no quantisation."""
    backbone = load_network()
    with torch.inference_mode():
        forward = partial(backbone, torch.zeros(1, 3, 224, 224))
        return statistics.median(seconds(forward) for _ in range(15))


def main() -> None:
    one_pass = fp32_pass()
    paths = sorted((omi.folder().parent / "london" / "neutral").glob("*.jpg"))[-len(TRAITS) :]
    photos = [read_photo(path) for path in paths]
    aligned = [align_face(photo.pixels, choose_face(photo)) for photo in photos]
    facevalue.edit(aligned[0], shift={"smart": 0.5})  # loads the models

    times: dict[str, list[float]] = {"render": [], "edit, photo open": [], "edit, from pixels": []}
    for pixels, trait in zip(aligned, TRAITS, strict=True):
        editor = facevalue.Editor(pixels)
        editor.preview({trait: 0.1})
        for shift in ({trait: -0.5}, {trait: 0.5}):
            times["render"].append(seconds(partial(editor.preview, shift)))
            times["edit, photo open"].append(seconds(partial(editor.edit, shift)))
            times["edit, from pixels"].append(seconds(partial(facevalue.edit, pixels, shift=shift)))
    huge = cv2.resize(photos[0].pixels, (6928, 6928))
    times["edit, 48 megapixels"] = [seconds(partial(facevalue.edit, huge, shift={"age": 0.5}))]

    print(f"{'one fp32 pass':22}{1000 * one_pass:6.0f} ms")
    for name, taken in times.items():
        mean = statistics.mean(taken)
        print(f"{name:22}{1000 * mean:6.0f} ms  {mean / one_pass:5.1f} passes")


if __name__ == "__main__":
    main()

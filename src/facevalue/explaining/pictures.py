"""The picture of an explanation, and the contact sheet of a ranking."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from facevalue.attributes.canvas import Mark, curve, disc, line, oval, paint, rgb
from facevalue.explaining.reasons import Impression, Reason, Seen, signed

PANEL, TILE = 560, 380  # pixels across a face
_MARGIN, _GAP, _ROW = 48, 36, 42
_PAPER, _INK, _GREY, _PALE = "#faf8f4", "#22272e", "#6b737d", "#e6e3dc"
_UP, _DOWN = "#0072b2", "#d55e00"  # Okabe and Ito's, which need no colour vision
_UP_ON_SKIN, _DOWN_ON_SKIN = "#0a8fe0", "#ff6a00"
_CAVEAT = "Perceived traits: what people tend to read into a photo, and no fact about the person."


@dataclass(frozen=True, eq=False)
class Tile:
    name: str
    portrait: np.ndarray
    score: float
    reasons: Sequence[Reason]
    badge: str


class _Sheet:
    """Marks first and then text, over a paper ground."""

    def __init__(self, width: int, height: int) -> None:
        self.pixels = np.full((height, width, 3), 255 * rgb(_PAPER)).astype(np.uint8)
        self.marks: list[Mark] = []
        self._texts: list[tuple[tuple[float, float], str, str, ImageFont.FreeTypeFont, str]] = []

    def photo(self, pixels: np.ndarray, x: int, y: int) -> None:
        side = len(pixels)
        corners = np.vstack([_box(-1, -1, side + 1, side + 1, 0.1), _box(0, 0, side, side, 18)])
        self.pixels[y : y + side, x : x + side] = pixels
        self.marks.append(Mark(corners + np.array([x, y]), _PAPER))

    def box(self, left: float, y: float, right: float, height: float, colour: str) -> None:
        left, right = sorted((left, right))
        radius = min(height, right - left) / 2
        self.marks.append(Mark(_box(left, y - height / 2, right, y + height / 2, radius), colour))

    def badge(self, x: float, y: float, text: str, colour: str, radius: float = 14) -> None:
        self.marks += [disc((x, y), radius + 2, "#ffffff"), disc((x, y), radius, colour)]
        self.text(x, y, text, round(1.15 * radius), "#ffffff", bold=True, align="m")

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: int,
        colour: str = _INK,
        *,
        bold: bool = False,
        align: str = "l",
        room: float = 2000,
    ) -> None:
        """One line, its middle at `y`, cut in the middle if it is wider than `room`."""
        font, whole = _font(size, bold), "".join(c if c.isprintable() else " " for c in text[:400])
        text, kept = whole, len(whole) // 2
        while font.getlength(text) > room and kept > 1:
            text, kept = f"{whole[:kept]}…{whole[-kept:]}", kept - 1
        self._texts.append(((x, y), text, colour, font, f"{align}m"))

    def finish(self) -> Image.Image:
        image = Image.fromarray(paint(self.marks, self.pixels))
        pen = ImageDraw.Draw(image)
        for place, text, colour, font, anchor in self._texts:
            pen.text(place, text, colour, font, anchor)
        return image


def draw_explanation(seen: Seen, panels: Sequence[Impression]) -> Image.Image:
    across = min(len(panels), 3)
    height = 140 + PANEL + 36 + _ROW * (max(len(panel.reasons) for panel in panels) + 1)
    sheet = _Sheet(_span(across, PANEL), _span(-(-len(panels) // across), height) + 34)
    quiet = _quiet(seen.portrait)
    longest = max(
        [0.6, *(abs(r.push) for p in panels for r in p.reasons), *(abs(p.rest) for p in panels)]
    )
    for number, panel in enumerate(panels):
        x, y = _corner(number, across, PANEL, height)
        _heading(sheet, panel, x, y)
        sheet.photo(quiet, x, y + 140)
        _on_face(sheet, panel.reasons, seen.points + np.array([x, y + 140]))
        _bars(sheet, panel, x, y + 140 + PANEL + 38, longest)
    bottom, room = len(sheet.pixels) - _MARGIN, sheet.pixels.shape[1] - 2 * _MARGIN
    key = "In SD, against an average adult face. Blue raises; orange lowers."
    notes = f"  Take care: {seen.notes}." if seen.notes else ""
    sheet.text(_MARGIN, bottom - 18, key + notes, 15, _GREY, room=room)
    sheet.text(_MARGIN, bottom + 6, _CAVEAT, 15 if across > 1 else 12, _GREY)
    return sheet.finish()


def draw_marked(seen: Seen, reasons: Sequence[Reason]) -> Image.Image:
    """The face alone, with its reasons outlined and numbered."""
    sheet = _Sheet(PANEL, PANEL)
    sheet.pixels = _quiet(seen.portrait)
    _on_face(sheet, reasons, seen.points)
    return sheet.finish()


def draw_contact_sheet(title: str, verdict: str, tiles: Sequence[Tile]) -> Image.Image:
    across = min(max(len(tiles), 2), 3 if len(tiles) in (5, 6, 9) else 4)
    height, top = TILE + 52 + 29 * max(len(tile.reasons) for tile in tiles), 100
    sheet = _Sheet(_span(across, TILE), top + _span(-(-len(tiles) // across), height) + 20)
    room = sheet.pixels.shape[1] - 2 * _MARGIN
    sheet.text(_MARGIN, _MARGIN + 14, title, 28, bold=True, room=room)
    size = max(13, min(20, int(20 * room / _font(20, False).getlength(verdict))))
    sheet.text(_MARGIN, _MARGIN + 56, verdict, size, _GREY, room=room)
    for number, tile in enumerate(tiles):
        x, y = _corner(number, across, TILE, height)
        y += top
        sheet.photo(tile.portrait, x, y)
        if tile.badge:
            sheet.box(x + 20, y + 32, x + 74 + _font(15, True).getlength(tile.badge), 30, _UP)
            sheet.text(x + 60, y + 32, tile.badge, 15, "#ffffff", bold=True)
        sheet.badge(x + 32, y + 32, str(number + 1), _UP if tile.badge else _GREY, 18)
        y += TILE + 26
        sheet.text(x, y, tile.name, 19, bold=True, room=TILE - 120)
        sheet.text(x + TILE, y, f"{signed(tile.score)} SD", 19, align="r")
        for reason in tile.reasons:
            y += 29
            sheet.text(x, y + 3, "▲" if reason.push > 0 else "▼", 15, _colour(reason.push))
            sheet.text(x + 22, y + 4, reason.words, 18, _GREY)
    sheet.text(_MARGIN, len(sheet.pixels) - _MARGIN + 6, _CAVEAT, 15, _GREY)
    return sheet.finish()


def _quiet(portrait: np.ndarray) -> np.ndarray:
    """A little paler, so that the lines show."""
    return (0.75 * portrait + 0.17 * portrait.mean(axis=2, keepdims=True) + 20).astype(np.uint8)


def _heading(sheet: _Sheet, panel: Impression, x: int, y: int) -> None:
    sheet.text(x, y + 8, "PERCEIVED", 14, _GREY, bold=True)
    sheet.text(x, y + 38, panel.trait, 29, bold=True, room=PANEL - 145)
    sheet.text(x + PANEL, y + 8, panel.verdict, 16, _GREY, align="r")
    score = f"{signed(panel.score, 1)} SD"
    sheet.text(x + PANEL, y + 38, score, 29, _colour(panel.score), bold=True, align="r")

    def place(value: float) -> float:
        return x + PANEL / 2 + float(np.clip(value / 3, -1, 1)) * (PANEL / 2 - 12)

    sheet.box(x, y + 84, x + PANEL, 10, _PALE)
    for tick in range(-2, 3):
        sheet.box(place(tick) - 1, y + 84, place(tick) + 1, 10, _PAPER)
        sheet.text(
            place(tick), y + 110, signed(tick, 0) if tick else "average", 14, _GREY, align="m"
        )
    low, high = (place(panel.score + way * panel.error) for way in (-1, 1))
    sheet.box(low, y + 84, high, 10, "#a9cfe6" if _colour(panel.score) == _UP else "#f1c4a3")
    sheet.badge(place(panel.score), y + 84, "", _colour(panel.score), 9)


def _on_face(sheet: _Sheet, reasons: Sequence[Reason], points: np.ndarray) -> None:
    """Each cue outlined, and tied to its number at the side of the head."""
    middle, labels = points[:, 0].mean(), []
    for number, reason in enumerate(reasons, start=1):
        colour = _UP_ON_SKIN if reason.push > 0 else _DOWN_ON_SKIN
        width = 2.6 + 3 * min(abs(reason.push), 1)
        paths = [_path(points, each) for each in reason.cue.lines]
        labels.append((paths[0][0], number, reason))
        if reason.absent:
            continue
        sheet.marks += [line(path, width + 4, "#ffffff", opacity=0.8, blur=1.5) for path in paths]
        sheet.marks += [line(path, width, colour) for path in paths]
    taken = {-1: -np.inf, 1: -np.inf}
    for start, number, reason in sorted(labels, key=lambda label: label[0][1]):
        way = -1 if start[0] < middle else 1
        taken[way] = y = max(start[1], taken[way] + 38)
        end = np.array([middle + way * 0.44 * PANEL, y])
        sheet.marks.append(line(np.array([start, end]), 1.6, "#ffffff", opacity=0.95))
        sheet.badge(end[0], y, str(number), _colour(reason.push))


def _path(points: np.ndarray, indices: list[int]) -> np.ndarray:
    if len(indices) > 1:
        return curve(points[indices])
    apart = float(np.linalg.norm(points[1] - points[0]))
    return oval(points[indices[0]] + (0, 0.04 * apart), 0.42 * apart, 0.3 * apart, squareness=2.8)


def _bars(sheet: _Sheet, panel: Impression, x: int, y: int, longest: float) -> None:
    zero, reach = x + PANEL - 138, 76
    rows = [(r.words, r.push, _colour(r.push), _INK) for r in panel.reasons]
    rows.append(("everything else", panel.rest, "#b9bec4", _GREY))
    sheet.box(
        zero - 0.5, y + _ROW * (len(rows) - 1) / 2, zero + 0.5, _ROW * len(rows) - 12, "#cfccc5"
    )
    for number, (words, push, colour, ink) in enumerate(rows):
        middle = y + _ROW * number
        if number < len(panel.reasons):
            sheet.badge(x + 16, middle, str(number + 1), colour)
        sheet.text(x + 44, middle, words, 20, ink)
        sheet.box(zero, middle, zero + reach * push / longest, 14, colour)
        sheet.text(x + PANEL, middle, signed(push), 17, ink, align="r")


def _box(left: float, top: float, right: float, bottom: float, radius: float) -> np.ndarray:
    """The outline of a box with round corners."""
    round_ = oval((0, 0), radius, radius)[:-1]
    quarters = np.split(round_, 4)
    centres = [(right, bottom), (left, bottom), (left, top), (right, top)]
    inwards = radius * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    outline = np.vstack([q + c for q, c in zip(quarters, centres + inwards, strict=True)])
    return np.vstack([outline, outline[:1]])


def _colour(amount: float) -> str:
    return _UP if amount > -0.05 else _DOWN  # as a score that is shown as +0.0


def _span(count: int, size: int) -> int:
    return 2 * _MARGIN + count * size + (count - 1) * _GAP


def _corner(number: int, across: int, width: int, height: int) -> tuple[int, int]:
    row, column = divmod(number, across)
    return _MARGIN + column * (width + _GAP), _MARGIN + row * (height + _GAP)


@functools.cache
def _font(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    import matplotlib

    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts", "ttf", name), size)

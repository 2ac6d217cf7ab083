"""What made an image, as an XMP packet: IPTC's digital source type, and the recipe."""

import functools
import importlib.metadata
import json
import mmap
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import numpy as np
from PIL import Image

from facevalue.errors import FacevalueError, UsageError
from facevalue.files import StrPath
from facevalue.photos.collect import Source

Kind = Literal["generated", "edited", "composite", "aligned", "drawn"]

FORMAT = 1
VOCABULARY = "http://cv.iptc.org/newscodes/digitalsourcetype/"
SOURCE_TYPES: dict[Kind, str] = {
    "generated": "trainedAlgorithmicMedia",
    "edited": "compositeWithTrainedAlgorithmicMedia",
    "composite": "composite",
    "aligned": "algorithmicallyEnhanced",
    "drawn": "dataDrivenMedia",
}
DESCRIPTIONS: dict[Kind, str] = {
    "generated": "A generated face. It is not a photo of anyone.",
    "edited": "An edited face. It does not show how the person really looks.",
    "composite": "A blend of several faces. It is not a photo of anyone.",
    "aligned": "A photo that was moved, turned and scaled. The face is unchanged.",
    "drawn": "A drawing made from data.",
}

_IPTC = "http://iptc.org/std/Iptc4xmpExt/2008-02-29/"
_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_OWN = "urn:facevalue:xmp:1/"
_XMP = "http://ns.adobe.com/xap/1.0/"
_OPEN, _CLOSE = b"<x:xmpmeta", b"</x:xmpmeta>"
_LARGEST_PACKET = 2**24


@dataclass(frozen=True)
class Provenance:
    """How an image was made. `recipe` holds the command's settings as JSON-able values.

    An image travels further than the folder it was made in, so a recipe names a source by its
    file name alone, never by its path.
    """

    kind: Kind
    command: str
    recipe: Mapping[str, Any] = field(default_factory=dict)

    def xml(self) -> str:
        """The `x:xmpmeta` element, in ASCII."""
        record = {"format": FORMAT, "kind": self.kind, "command": self.command}
        recipe = json.dumps(record | {"recipe": dict(self.recipe)}, default=_plain)
        return (
            f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{_RDF}">'
            f'<rdf:Description rdf:about="" xmlns:Iptc4xmpExt="{_IPTC}" xmlns:xmp="{_XMP}"'
            f' xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:facevalue="{_OWN}">'
            f"<Iptc4xmpExt:DigitalSourceType>{VOCABULARY}{SOURCE_TYPES[self.kind]}"
            "</Iptc4xmpExt:DigitalSourceType>"
            f"<xmp:CreatorTool>facevalue {_version()}</xmp:CreatorTool>"
            '<dc:description><rdf:Alt><rdf:li xml:lang="x-default">'
            f"{DESCRIPTIONS[self.kind]}</rdf:li></rdf:Alt></dc:description>"
            f"<facevalue:Recipe>{escape(recipe)}</facevalue:Recipe>"
            "</rdf:Description></rdf:RDF></x:xmpmeta>"
        )

    def packet(self) -> bytes:
        """The XMP packet, as binary files embed it."""
        begin = '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>'
        return f'{begin}{self.xml()}<?xpacket end="r"?>'.encode()


@dataclass(frozen=True)
class Inspection:
    """What a file's metadata says of its making. Metadata can be stripped or forged."""

    source_type: str | None = None  # a term of IPTC's vocabulary, whichever program wrote it
    software: str | None = None
    provenance: Provenance | None = None  # only in facevalue's own images


def inspect(image: StrPath | bytes | Image.Image) -> Inspection:
    """Read back how an image, animation or drawing was made."""
    if isinstance(image, Image.Image):
        image = image.info.get("xmp", b"")
    packet = _find_packet(image) if isinstance(image, bytes) else _packet_of_file(Path(image))
    if packet is None:
        return Inspection()
    name = "the image" if isinstance(image, bytes) else os.fspath(image)
    try:
        # The packet starts at its root element, so it can declare no entities.
        root = ElementTree.fromstring(packet)
        recipe = _property(root, f"{{{_OWN}}}Recipe")
        provenance = _parse_recipe(recipe, name) if recipe else None
    except (ElementTree.ParseError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise FacevalueError(f"the XMP metadata of {name} is damaged ({error})") from error
    source_type = _property(root, f"{{{_IPTC}}}DigitalSourceType")
    return Inspection(
        source_type and re.sub(r".*/", "", source_type),
        _property(root, f"{{{_XMP}}}CreatorTool"),
        provenance,
    )


def history(source: Source) -> Inspection:
    """What a photo that is about to be used says of its making, if anything."""
    try:
        return Inspection() if isinstance(source.content, np.ndarray) else inspect(source.content)
    except (FacevalueError, OSError):
        return Inspection()


def _packet_of_file(path: Path) -> bytes | None:
    if not path.is_file():
        raise UsageError(f"'{path}' {'is not a file' if path.exists() else 'does not exist'}")
    if not path.stat().st_size:
        raise FacevalueError(f"{path}: the file is empty")
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return _find_packet(content)


def _find_packet(content: bytes | mmap.mmap) -> bytes | None:
    """XMP is stored as plain text in every format, so that it can be found by scanning."""
    start = content.find(_OPEN)
    end = content.find(_CLOSE, start, start + _LARGEST_PACKET) if start >= 0 else -1
    return content[start : end + len(_CLOSE)] if end >= 0 else None


def _property(root: ElementTree.Element, name: str) -> str | None:
    """RDF lets a property be an attribute, an element's text, or an element's resource."""
    for element in root.iter():
        if name in element.attrib:
            return element.attrib[name]
        if element.tag == name:
            return element.get(f"{{{_RDF}}}resource") or (element.text or "").strip() or None
    return None


def _parse_recipe(text: str, name: str) -> Provenance:
    record = json.loads(text)
    if record["format"] > FORMAT:
        raise FacevalueError(f"{name} was made by a newer facevalue; upgrade to read its recipe")
    if record["kind"] not in SOURCE_TYPES:
        raise ValueError(f"unknown kind {record['kind']!r}")
    return Provenance(record["kind"], str(record["command"]), dict(record["recipe"]))


def _plain(value: Any) -> Any:
    """NumPy's values and paths, for JSON."""
    return Path(value).name if isinstance(value, os.PathLike) else value.tolist()


@functools.cache
def _version() -> str:
    return importlib.metadata.version("facevalue")

"""The photos that the app has been given. They are held in memory and nowhere else."""

import secrets
import threading
from collections import OrderedDict
from dataclasses import dataclass, field
from typing import Any

from starlette.exceptions import HTTPException

import facevalue
from facevalue.photos.collect import Source
from facevalue.traits.model import TraitModel

MAX_BYTES = 10**9  # of photos as they were uploaded; beyond it, those used longest ago are dropped
_EDITORS = 3  # each holds a decoded photo several times over


@dataclass(frozen=True, eq=False)
class Item:
    """One face of one photo."""

    name: str
    content: bytes
    number: int  # counted from the left
    card: dict[str, Any]  # what the page shows of it
    id: str = field(default_factory=lambda: secrets.token_urlsafe(16))

    @property
    def source(self) -> Source:
        return Source(self.name, self.content)


class Shelf:
    """Nothing lists the ids, so a photo can be reached only from the page that brought it."""

    def __init__(self, model: TraitModel) -> None:
        self.model = model
        self._items: OrderedDict[str, Item] = OrderedDict()
        self._editors: OrderedDict[tuple[str, bool], facevalue.Editor] = OrderedDict()
        self._lock, self._opening = threading.RLock(), threading.Lock()

    def add(self, item: Item) -> None:
        with self._lock:
            self._items[item.id] = item
            # The faces of one photo share its bytes.
            while (
                sum({id(i.content): len(i.content) for i in self._items.values()}.values())
                > MAX_BYTES
            ):
                self.remove(next(iter(self._items)))

    def get(self, key: str) -> Item:
        with self._lock:
            if key not in self._items:
                raise HTTPException(404, "This photo is no longer in memory; add it again.")
            self._items.move_to_end(key)
            return self._items[key]

    def remove(self, key: str) -> None:
        with self._lock:
            self._items.pop(key, None)
            for close_up in (False, True):
                self._editors.pop((key, close_up), None)

    def editor(self, key: str, close_up: bool) -> facevalue.Editor:
        """The face ready for editing, in the whole photo or cut out of it."""
        item = self.get(key)
        with self._opening:
            editor = self._editors.get((key, close_up)) or facevalue.Editor(
                item.source, face=item.number, align=close_up, model=self.model
            )
            with self._lock:
                self._editors[key, close_up] = editor
                self._editors.move_to_end((key, close_up))
                if len(self._editors) > _EDITORS:
                    self._editors.popitem(last=False)
        return editor

"""Keeps each thread's networks loaded between batches."""

import threading
from typing import TYPE_CHECKING

from wdw_core.workspace.layout import Settings

if TYPE_CHECKING:
    from wdw_core.vision.look import Vision
    from wdw_core.vision.siglip.images import ImageTower

_this_thread = threading.local()


def vision_for(settings: Settings) -> "Vision":
    """Returns this thread's networks, as a network serves one caller at a time."""
    from wdw_core.vision.look import Vision

    if getattr(_this_thread, "key", None) != settings.vision_key:
        _this_thread.vision = Vision(str(settings.faces), str(settings.precision))
        _this_thread.key = settings.vision_key
    return _this_thread.vision


def image_tower_for(settings: Settings) -> "ImageTower":
    """Returns this thread's copy of SigLIP's image tower."""
    from wdw_core.vision.siglip.images import ImageTower

    if getattr(_this_thread, "tower_precision", None) != settings.precision:
        _this_thread.tower = ImageTower(str(settings.precision))
        _this_thread.tower_precision = settings.precision
    return _this_thread.tower

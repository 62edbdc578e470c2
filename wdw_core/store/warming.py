"""What a worker can do while the server is still starting."""

import gc
from importlib import import_module


def import_the_pipeline() -> None:
    gc.disable()
    for module in ("store.labelling", "store.forgetting", "store.pictures"):
        import_module(f"wdw_core.{module}")
    gc.freeze()
    gc.enable()

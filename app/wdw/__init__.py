"""Works out who is doing what in captioned news photos. docs/python.md has a tutorial and the reference.

import wdw
wdw.run("photos/").search("obama waving")
"""

from importlib import import_module
from typing import TYPE_CHECKING

from wdw_core.errors import WdwError

__all__ = ["Exported", "Forgetting", "OpenWorkspace", "Removed", "WdwError", "open", "roster", "run"]

if TYPE_CHECKING:
    from wdw.api.reports import Exported, Forgetting, Removed
    from wdw.api.workspace import OpenWorkspace, open, roster, run
else:

    def __getattr__(name: str) -> object:
        """Imports Arrow and DuckDB on first use, so that `import wdw` is quick."""
        if name not in __all__:
            raise AttributeError(f"module 'wdw' has no attribute {name!r}")
        return getattr(import_module("wdw.api.workspace"), name)

    def __dir__() -> list[str]:
        return __all__

"""Where downloads and other things that can be made again are kept."""

import os
from pathlib import Path


def cache_folder() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "chiaroscuro"
    return Path(os.environ.get("CHIAROSCURO_CACHE") or default)

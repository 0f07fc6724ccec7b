"""Where steelviz keeps what it can make again."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("STEELVIZ_CACHE") or platformdirs.user_cache_dir("steelviz"))

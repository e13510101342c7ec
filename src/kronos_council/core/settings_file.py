"""Where the settings are, which can be known without the imports that reading them takes."""

import os
from pathlib import Path

from kronos_council.core.files import user_path

APP_NAME = "kronos-council"


def settings_file(config: str | Path | None) -> tuple[Path, bool]:
    """The file, and whether the user named it."""
    if named := config or os.environ.get("KRONOS_CONFIG"):
        return user_path(named), True
    from platformdirs import user_config_path

    # Never the working folder, where a stranger's repository could redirect a key.
    return user_config_path(APP_NAME, appauthor=False) / "config.toml", False

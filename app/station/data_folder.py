"""Where the station keeps everything, unless `--data` names another place."""

from pathlib import Path

from platformdirs import user_data_path


def default_data_folder() -> Path:
    return user_data_path("wangzhen", appauthor=False)

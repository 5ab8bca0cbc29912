"""Whether there is a Leap token, and keeping it out of messages. Quick to import."""

import os
from pathlib import Path

from ....common.errors import InputError

NO_TOKEN = "needs a Leap token: run `dwave setup --auth`, or set DWAVE_API_TOKEN"


def surely_absent() -> bool:
    """True if Ocean has nowhere to read a token from. Asking Ocean itself takes a while."""
    import homebase

    if os.getenv("DWAVE_API_TOKEN") or os.getenv("DWAVE_CONFIG_FILE"):
        return False
    app = {"app_author": "dwavesystem", "app_name": "dwave", "use_virtualenv": False}
    folders = [
        *homebase.site_config_dir_list(**app, create=False),
        homebase.user_config_dir(**app, create=False),
        ".",
    ]
    return not any(Path(folder, "dwave.conf").exists() for folder in folders)


def ocean_settings() -> dict[str, str]:
    """From Ocean's files and variables."""
    from dwave.cloud.config import load_config

    try:
        return load_config()
    except Exception as error:  # a parser's message quotes the line, which may hold the token
        raise InputError(
            f"cannot read Ocean's configuration ({type(error).__name__}); check dwave.conf"
        ) from None


def without_token(text: str) -> str:
    for part in ocean_settings().get("token", "").split():
        text = text.replace(part, "[token]")
    return text

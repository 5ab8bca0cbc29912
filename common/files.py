"""Files that concurrent processes agree on without locks."""

import os
import shutil
from contextlib import suppress
from importlib import resources
from pathlib import Path
from uuid import uuid4

PACKAGE_FOLDER = Path(str(resources.files("annealbench")))


def publish(path: Path, content: bytes) -> bool:
    """Create the file whole, unless it exists. Of racing callers exactly one gets True."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex}.draft")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        try:
            os.link(draft, path)  # atomic, on NFS too
        except FileExistsError:
            return False
        except OSError:  # no hard links, as on exFAT and some network mounts
            return _move_once(draft, path)
        return True
    finally:
        draft.unlink(missing_ok=True)


def _move_once(draft: Path, path: Path) -> bool:
    """A rename replaces a file, but never a folder that holds one. So callers race with folders.

    Any caller moves the claimed file into place, so a winner that is killed holds nobody up.
    """
    name, claim = uuid4().hex, path.with_name(f".{path.name}.claim")
    (own := path.with_name(f".{name}.draft")).mkdir()
    try:
        draft.rename(own / name)
        with suppress(OSError):  # another caller has the claim
            own.rename(claim)
        with suppress(FileNotFoundError):  # another caller has moved its file
            # Listed before `path` is looked for: a claim made after the first then moves nothing.
            claimed = [file for file in claim.iterdir() if not file.name.startswith(".")]
            if claimed and not path.exists():
                claimed[0].rename(path)
        if not path.exists():
            raise OSError(f"cannot create {path}: its file system neither links nor renames")
        won = not (own.exists() or (claim / name).exists())
        (claim / name).unlink(missing_ok=True)
        with suppress(OSError):
            claim.rmdir()
        return won
    finally:
        shutil.rmtree(own, ignore_errors=True)

"""Writing many files as one step: all of them, or none."""

import os
from collections.abc import Iterable, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from svm_qp.data.errors import InputError
from svm_qp.outputs.documents.saving import FORMATS


def choose_formats(given: Sequence[str] | str | None) -> list[str]:
    """PDF by default, or Markdown where the `documents` extra is not installed."""
    kinds = [given] if isinstance(given, str) else given or ["pdf" if find_spec("typst") else "md"]
    kinds = [kind.lower().removeprefix(".") for kind in kinds]
    for kind in kinds:
        if kind not in FORMATS:
            raise InputError(f"{kind!r:.20} is no document format. Use {', '.join(FORMATS)}.")
    return list(dict.fromkeys(kinds))


def refuse_existing(folder: Path, names: Iterable[str], force: bool) -> None:
    """Called before any slow work."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder with --output.")
    for path in (folder / name for name in names):
        if path.is_dir():
            raise InputError(f"{path} is a folder, where a file must go. Move it away.")
        if path.exists() and not force:
            raise InputError(
                f"{path} exists. Name another folder with --output, or replace the files with "
                "--force."
            )


def write_together(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write the files aside, then move them in. On any failure the old ones come back."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".partial-", dir=folder) as staging:
            staged = {folder / name: Path(staging, str(i)) for i, name in enumerate(files)}
            for new, data in zip(staged.values(), files.values(), strict=True):
                new.write_bytes(data)
            _move_in(staged)
    except OSError as error:
        raise InputError(
            f"{folder} cannot be written: {error.strerror}. Close any of its files that are open, "
            "or name another folder. No file was changed."
        ) from None


def _move_in(staged: Mapping[Path, Path]) -> None:
    try:
        for target, new in staged.items():
            target.parent.mkdir(exist_ok=True)
            if target.exists():
                os.replace(target, new.with_suffix(".old"))
            os.replace(new, target)
    except BaseException:
        for target, new in staged.items():
            if new.with_suffix(".old").exists():
                os.replace(new.with_suffix(".old"), target)
            elif not new.exists():
                target.unlink()
        raise


def left_over(folder: Path, subfolders: Sequence[str], files: Iterable[str]) -> list[str]:
    """A note on documents from an earlier run that this one did not replace."""
    written = {folder / name for name in files}
    stale = sorted(
        f"{name}/{path.name}"
        for name in subfolders
        for path in (folder / name).glob("[!.]*")
        if path not in written
    )
    listed = ", ".join(stale[:5]) + f" and {len(stale) - 5:,} more" * (len(stale) > 5)
    return [f"Left from an earlier run, and perhaps out of date: {listed}."] if stale else []

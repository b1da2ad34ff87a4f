"""The JSON files of an export, whether it is a folder or a zip. Nothing is unpacked to disk."""

import json
import unicodedata
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from io import FileIO
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import BadZipFile, ZipFile

from importers.files import MAX_FILE_BYTES
from importers.slack.workspace import Payload
from store.errors import DecidedError

MAX_UNZIPPED_BYTES = 20 * 2**30


@dataclass(frozen=True)
class Entry:
    path: PurePosixPath
    open: Callable[[], IO[bytes]]

    def objects(self) -> list[Payload]:
        """Every file of an export is a list of objects."""
        try:
            content = json.loads(self._bytes())
        except (ValueError, RecursionError) as error:
            raise DecidedError("It is not valid JSON. Download the export again.") from error
        if not isinstance(content, list) or not all(isinstance(item, dict) for item in content):
            raise DecidedError("It is not a list as Slack writes them. Download the export again.")
        return content

    def _bytes(self) -> bytes:
        try:
            with self.open() as file:
                data = file.read(MAX_FILE_BYTES + 1)
        except OSError as error:
            raise DecidedError(f"It cannot be read: {error.strerror}.") from error
        except (BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise DecidedError("It is damaged or encrypted. Unzip the export, or download it again.") from error
        if len(data) > MAX_FILE_BYTES:
            raise DecidedError(f"It is larger than {MAX_FILE_BYTES // 2**20} MB. Split it.")
        return data


@contextmanager
def entries_of(path: Path) -> Iterator[list[Entry]]:
    if not path.exists():
        raise DecidedError(f"There is no file or folder {path}. Check the path.")
    if path.is_dir():
        files = path.rglob("*.json")
        yield _visible({file.relative_to(path).as_posix(): partial(FileIO, file) for file in files})
        return
    with _open_zip(path) as archive:
        files_in_zip = [file for file in archive.infolist() if file.filename.endswith(".json")]
        # zipfile never reads past a file's declared size, so this sum is a true bound.
        if sum(file.file_size for file in files_in_zip) > MAX_UNZIPPED_BYTES:
            raise DecidedError(
                f"{path} unzips to more than {MAX_UNZIPPED_BYTES // 2**30} GB. "
                "Export a shorter date range, or unzip it and import the folder."
            )
        yield _visible({file.filename: partial(archive.open, file) for file in files_in_zip})


def _open_zip(path: Path) -> ZipFile:
    try:
        # Slack writes names in UTF-8 without flagging them so.
        return ZipFile(path, metadata_encoding="utf-8")
    except OSError as error:
        raise DecidedError(f"{path} cannot be read: {error.strerror}.") from error
    except (BadZipFile, UnicodeDecodeError) as error:
        raise DecidedError(
            f"{path} is not a readable zip. Give the whole zip that Slack exported, or the folder it unzips to."
        ) from error


def _visible(openers: dict[str, Callable[[], IO[bytes]]]) -> list[Entry]:
    # macOS decomposes accents in names, which then differ from those in channels.json, and adds hidden files.
    entries = (Entry(PurePosixPath(unicodedata.normalize("NFC", name)), openers[name]) for name in sorted(openers))
    return [entry for entry in entries if not any(part.startswith((".", "__MACOSX")) for part in entry.path.parts)]

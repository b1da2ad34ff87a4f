"""ADR files as teams write them. Each is parsed, never extracted: one file, one record, no text dropped."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from importers.adr.documents import AdrFile, read_adr
from importers.adr.names import SUFFIXES, Neighbours
from importers.files import decode, files_in
from importers.items import Item, Unreadable
from importers.repository import repository_key
from store.errors import DecidedError

__all__ = ["SUFFIXES", "AdrFile", "read", "read_files"]


def read(path: Path) -> Iterator[Item]:
    files = files_in(path, SUFFIXES)
    keys = [file.key for file in files]
    if not path.expanduser().is_dir():
        # A file that is imported alone still names the ADRs beside it.
        folder = files[0].key.removesuffix(files[0].path.name)
        keys += [folder + sibling.name for sibling in files[0].path.parent.iterdir()]
    neighbours = Neighbours(keys)
    for file in files:
        try:
            text = decode(file.read_bytes())
        except DecidedError as error:
            yield Unreadable(file.ref, str(error))
        else:
            yield read_adr(AdrFile(file.key, file.ref, text, None, file.repository, file.is_gone), neighbours)


def read_files(files: Collection[AdrFile], other_keys: Collection[str] = ()) -> Iterator[Item]:
    """Files that are already in hand. `other_keys` are those of the folder's other files, which they may name."""
    keys = {*(file.key for file in files), *other_keys}
    neighbours = Neighbours(sorted(keys))

    def is_gone(file: AdrFile, key: str) -> bool:
        return key.startswith(repository_key(file.repository or "", "")) and key not in keys

    return (read_adr(replace(file, is_gone=partial(is_gone, file)), neighbours) for file in files)

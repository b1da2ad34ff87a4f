"""ADR files as teams write them. Each is parsed, never extracted: one file, one record, no text dropped."""

from collections.abc import Collection, Iterator
from pathlib import Path

from importers.adr.documents import AdrFile, read_adr
from importers.adr.names import SUFFIXES, Neighbours
from importers.files import decode, files_in
from importers.items import Item, Unreadable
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
            yield read_adr(AdrFile(file.key, file.ref, text, repository=file.repository), neighbours)


def read_files(files: Collection[AdrFile], other_keys: Collection[str] = ()) -> Iterator[Item]:
    """Files that are already in hand. `other_keys` are those of the folder's other files, which they may name."""
    neighbours = Neighbours([*(file.key for file in files), *other_keys])
    return (read_adr(file, neighbours) for file in files)

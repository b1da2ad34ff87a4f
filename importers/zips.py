"""Reading from a zip no more than it says that it holds."""

import zlib
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from store.errors import DecidedError

# A seek before its start is an OSError in a file and a ValueError in memory; a password is a RuntimeError.
DAMAGED = (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


def unzipped(archive: ZipFile, entry: ZipInfo) -> bytes:
    """Python bounds the output of no other method than deflate, and of that one only when it is given a size."""
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise DecidedError("It is compressed by an unusual method. Zip it again with the usual one, deflate.")
    with archive.open(entry) as file:
        return file.read(entry.file_size)

"""Opening files as people save them: gzipped or not, with a BOM, in UTF-8, UTF-16 or Windows-1252."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from medverdict.domain.errors import BadInputError

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_UNDECODED = re.compile("[\udc80-\udcff]")
_WINDOWS_1252 = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)}


def suffix_of(path: Path) -> str:
    """The lower-case extension, looking through ".gz"."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a failure to read the file into an error that names it."""
    try:
        yield
    except FileNotFoundError:
        raise BadInputError(f"{path}: no such file.") from None
    except IsADirectoryError:
        raise BadInputError(f"{path}: this is a folder, and a file is needed.") from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise BadInputError(f"{path}: the gzip file is damaged or cut short; download it again.") from None
    except OSError as error:
        raise BadInputError(f"{path}: cannot be read ({error.strerror or error}).") from None


@contextmanager
def open_binary(path: Path) -> Iterator[BinaryIO]:
    """The file's bytes, unpacked where it is gzipped."""
    with reading(path), path.open("rb") as stream:
        if stream.peek(2).startswith(b"\x1f\x8b"):
            with gzip.open(stream) as unpacked:
                yield cast(BinaryIO, unpacked)
        else:
            yield stream


def read_lines(path: Path, longest: int = -1) -> Generator[str, None, None]:
    """The lines of a text file, streamed. Each kind of line end becomes "\\n"; `longest` cuts lines."""
    with open_binary(path) as stream:
        head = cast(io.BufferedReader, stream).peek(4096)[:4096]
        encoding = _wide_encoding(head)
        if encoding is None and _is_binary(head):
            raise BadInputError(f"{path}: this is not a text file.")
        errors = "replace" if encoding else "surrogateescape"
        with io.TextIOWrapper(stream, encoding or "utf-8", errors) as text:
            while line := text.readline(longest):
                # Files that were joined together can change encoding, or repeat the BOM, at any line.
                if not line.isascii():
                    line = line.lstrip("\ufeff")
                    if _UNDECODED.search(line):
                        line = line.translate(_WINDOWS_1252)
                yield line.replace("\0", "")


def read_text(path: Path) -> str:
    return "".join(read_lines(path))


def _is_binary(head: bytes) -> bool:
    """Exports leave the odd NUL or Ctrl-Z in text, so one such byte is no proof."""
    controls = len(re.findall(rb"[\x00-\x08\x0e-\x1a]", head))
    return head.startswith(b"%PDF-") or controls > max(2, len(head) / 50)


def _wide_encoding(head: bytes) -> str | None:
    for bom, encoding in _BOMS:
        if head.startswith(bom):
            return encoding
    # Without a BOM, English in UTF-16 shows as a zero in every other byte.
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 3 and min(even, odd) < len(head) / 50:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None

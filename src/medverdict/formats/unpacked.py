"""How much a file holds once it is decompressed, learnt without holding it."""

import gzip
import io
import re
import zipfile
import zlib
from contextlib import suppress

_BLOCK = 1 << 16
_MAX_LAYERS = 3
_PDF_STREAM = re.compile(rb"(?<!end)stream\r?\n")
_PDF_IMAGE = re.compile(rb"/Subtype\s*/Image")
# Pictures are never decoded. They still count a little, since any stream can call itself one.
_IMAGE_DISCOUNT = 16


def unpacked_size(content: bytes, limit: int, layers: int = _MAX_LAYERS) -> int:
    """Of gzip, zip (xlsx) or PDF. Counting stops just past `limit`. A damaged file is left to its reader."""
    if content.startswith(b"\x1f\x8b") and layers:
        inner = bytearray()
        with suppress(OSError, EOFError, zlib.error), gzip.open(io.BytesIO(content)) as stream:
            while len(inner) <= limit and (block := stream.read(_BLOCK)):
                inner += block
        return len(inner) if len(inner) > limit else unpacked_size(bytes(inner), limit, layers - 1)
    size = max(len(content), _pdf_size(content, limit) if b"%PDF-" in content[:1024] else 0)
    # A zip's reader stops at the size that its directory states.
    with (
        suppress(zipfile.BadZipFile, ValueError, NotImplementedError),
        zipfile.ZipFile(io.BytesIO(content)) as zipped,
    ):
        size = max(size, sum(member.file_size for member in zipped.infolist()))
    return size


def _pdf_size(content: bytes, limit: int) -> int:
    size = 0
    for found in _PDF_STREAM.finditer(content):
        heading = content[max(found.start() - 1000, 0) : found.start()].rpartition(b" obj")[2]
        discount = _IMAGE_DISCOUNT if _PDF_IMAGE.search(heading) else 1
        room = (limit - size) * discount
        size += -(-_inflated_size(memoryview(content)[found.end() :], room, _MAX_LAYERS) // discount)
        if size > limit:
            break
    return size


def _inflated_size(data: memoryview, limit: int, layers: int) -> int:
    """A stream may be deflated more than once, so output that is itself deflated is kept and counted."""
    inflater, size, inner = zlib.decompressobj(), 0, bytearray()
    with suppress(zlib.error):
        for start in range(0, len(data), 1024):
            block = inflater.decompress(data[start : start + 1024])
            if layers and (inner or (not size and _starts_deflated(block))):
                inner += block
            size += len(block)
            if size > limit or inflater.eof:
                break
    return (
        max(size, _inflated_size(memoryview(inner), limit, layers - 1)) if inner and size <= limit else size
    )


def _starts_deflated(block: bytes) -> bool:
    return len(block) > 1 and block[0] & 0x0F == 8 and int.from_bytes(block[:2]) % 31 == 0

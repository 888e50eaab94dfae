"""Compressed files and archives, unpacked as streams within an allowance."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from slotfill.formats import limits
from slotfill.formats.sources import HEAD_BYTES, Source, Unreadable

Opener = Callable[[], Any]  # opens a binary stream
Member = tuple[str, Opener]

DECOMPRESSORS: dict[str, Callable[[Any], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


class TooMuch(Unreadable):
    """A file has unpacked past its allowance, so the rest of it is left alone."""


class Allowance:
    """How many bytes one file may unpack to, at all its depths together."""

    def __init__(self, packed: int) -> None:
        self.limit = self.left = max(limits.UNPACKED_BYTES, limits.UNPACKED_RATIO * packed)

    def check(self, size: int) -> None:
        if size > self.left:
            raise TooMuch(f"unpacks to more than its limit of {self.limit // limits.MB:,} MB; unpack it yourself")

    def meter(self, stream: Any) -> io.BufferedReader:
        return io.BufferedReader(_Metered(stream, self), HEAD_BYTES)


class _Metered(io.RawIOBase):
    def __init__(self, stream: Any, allowance: Allowance) -> None:
        self._stream, self._allowance = stream, allowance
        self._fault: Exception | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = 0
        try:
            while not self._fault and size < len(buffer) and (chunk := self._stream.read1(len(buffer) - size)):
                buffer[size : size + len(chunk)] = chunk
                size += len(chunk)
        except Exception as error:  # it waits until the sound bytes before it have been read
            self._fault = error
        if self._fault and not size:
            raise self._fault
        self._allowance.check(size)
        self._allowance.left -= size
        return size


def zip_members(source: Source, allowance: Allowance) -> Iterator[Member]:
    with zipfile.ZipFile(source.stream if source.stream.seekable() else io.BytesIO(source.whole())) as archive:
        allowance.check(sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            if not member.is_dir():
                yield member.filename, partial(_open_zipped, archive, member)


def _open_zipped(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Any:
    if member.flag_bits & 1:
        raise Unreadable("is locked with a password")
    return archive.open(member)


def tar_members(source: Source, allowance: Allowance) -> Iterator[Member]:
    with tarfile.open(fileobj=source.stream, mode="r|") as archive:
        while member := archive.next():
            if not member.isdir():
                yield member.name.removeprefix("./"), partial(_open_tarred, archive, member)
            archive.members.clear()  # type: ignore[attr-defined]  # or memory grows with every member


def _open_tarred(archive: tarfile.TarFile, member: tarfile.TarInfo) -> Any:
    if not member.isfile():
        raise Unreadable("is a link or a device, not a file")
    return archive.extractfile(member)

"""Collects generated assembly for bank 0, and bulk data for the banks after it."""

from .source import SourceError

BANK_SIZE = 0x8000


class Assembly:
    def __init__(self, banks: int = 0) -> None:
        self.lines: list[str] = []
        self._banks = [bytearray() for _ in range(banks)]
        self._addresses: dict[bytes, int] = {}

    def constant(self, name: str, value: int) -> None:
        self.lines.append(f"{name} = {value}")

    def label(self, name: str) -> None:
        self.lines.append(f"{name}:")

    def words(self, *values: int | str) -> None:
        items = (value if isinstance(value, str) else str(value & 0xFFFF) for value in values)
        self.lines.append(f"    .word {', '.join(items)}")

    def data(self, data: bytes) -> None:
        self.lines.append(f"    .byte {', '.join(map(str, data))}")

    def store(self, data: bytes) -> int:
        """Puts data within one bank, once, and returns its far address."""
        if data not in self._addresses:
            for number, bank in enumerate(self._banks, 1):
                if len(bank) + len(data) <= BANK_SIZE:
                    self._addresses[data] = number << 16 | BANK_SIZE + len(bank)
                    bank += data
                    break
            else:
                raise SourceError("the art and rooms no longer fit in the cartridge")
        return self._addresses[data]

    def blob(self, data: bytes) -> None:
        """Stores data and writes the Blob record that points at it."""
        self.record(self.store(data), len(data))

    def record(self, address: int, size: int) -> None:
        """Writes a Blob record."""
        self.lines.append(f"    .faraddr ${address:06X}")
        self.words(size)

    def text(self) -> str:
        return "\n".join(self.lines) + "\n"

    def banks(self) -> bytes:
        return b"".join(bank.ljust(BANK_SIZE, b"\0") for bank in self._banks)

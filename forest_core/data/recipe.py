"""How a model's fingerprint was made, so that new molecules get the same one."""

from dataclasses import dataclass

from forest_core import limits

FINGERPRINT_COLUMN = "fingerprint"


@dataclass(frozen=True)
class Recipe:
    """A Morgan fingerprint and, if named, RDKit descriptors."""

    column: str = FINGERPRINT_COLUMN
    smiles_column: str | None = None
    radius: int = 2
    bits: int = 2048
    counts: bool = False
    descriptors: tuple[str, ...] = ()
    rdkit_version: str | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.radius <= 10:
            raise ValueError(f"The fingerprint's radius must be 0 to 10, not {self.radius}.")
        if not 1 <= self.bits <= limits.FEATURES:
            raise ValueError(f"A fingerprint has 1 to {limits.FEATURES:,} bits, not {self.bits:,}.")

    def __str__(self) -> str:
        kind = (
            f"Morgan {'counts' if self.counts else 'bits'}, radius {self.radius}, "
            f"length {self.bits}"
        )
        extra = f", {len(self.descriptors)} descriptors" if self.descriptors else ""
        return f"{kind}{extra}, RDKit {self.rdkit_version or 'version unknown'}"

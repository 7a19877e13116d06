"""Keep text from becoming a formula in a spreadsheet, by the usual leading apostrophe."""

import pyarrow as pa
import pyarrow.compute as pc

_START = r"\s*[=+\-@]"
_HARMLESS = r"^\s*([+\-]+|[+\-]([\d.,]+([eE][+\-]?\d+)?%?|[iI]nf))\s*$"  # signs and signed numbers


def defused(text: pa.Array) -> pa.Array:
    risky = pc.and_not(
        pc.match_substring_regex(text, f"^{_START}"), pc.match_substring_regex(text, _HARMLESS)
    )
    return pc.if_else(risky, pc.binary_join_element_wise("'", text, ""), text)


def restored(text: pa.Array) -> pa.Array:
    """Undo `defused`, so that our own output reads back as it was meant."""
    return pc.replace_substring_regex(text, f"^'({_START})", r"\1")

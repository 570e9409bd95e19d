"""The artists in a credit, in a form that can be compared.

A missed artist leaks across folds, while a false one only makes a group larger. So every
separator splits, and only the parts that name nobody in particular are dropped.
"""

import re
import unicodedata
from collections.abc import Sequence

_FEATURING = r"\b(?:feat|ft|featuring)\b\.?"
_SEPARATOR = re.compile(
    rf"[,;&+|/()\[\]、×\n]|{_FEATURING}|\s(?:and|with|x|vs|versus|pres|presents|meets)\.?\s"
)
_GUEST_IN_TITLE = re.compile(rf"[\s(\[]{_FEATURING}\s([^)\]]+)", re.IGNORECASE)
_BACKING = re.compile(r"(?<=\s)(?:&|\+|and|with)\s+(?:his|her|their)\s[^,;&]*")
_AFFIX = re.compile(r"^\W*the\s+|\s(?:jr|sr)\W*$")
_UNKNOWN = re.compile(
    r"(unknown|various|anon(ymous)?|no)(artists?)?|va|na|nan|none|null|trad(itional)?"
)
_NOT_A_NAME = re.compile(
    r"jr|sr|ii|iii|the|and|band|orchestra|choir|chorus|friends|sons|co|company|others|uk|us|\d\d?"
)
# Well-known names whose separators do not separate artists.
_WHOLE_NAMES = re.compile(
    r"\b(?:earth\W+wind\W+(?:and )?fire|blood\W+sweat\W+(?:and )?tears|ac\W+dc"
    r"|peter\W+paul\W+(?:and )?mary|tyler\W+the creator)\b"
)


def artists_of(credits: Sequence[str], title: str = "") -> tuple[str, ...]:
    """The names in credits and the guests in a title, without case, accents or punctuation."""
    texts = [*credits, *_GUEST_IN_TITLE.findall(title)]
    return tuple(dict.fromkeys(name for text in texts for name in _names(text)))


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    letters = unicodedata.normalize("NFKD", text)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _names(credit: str) -> list[str]:
    plain = unaccented(credit.casefold())
    if not plain.strip(" -?") or _UNKNOWN.fullmatch(_compact(plain)):
        return []
    joined = _WHOLE_NAMES.sub(lambda name: _compact(name[0].replace(" and ", "")), plain)
    parts = (_compact(part) for part in _SEPARATOR.split(_BACKING.sub("", joined)))
    names = [p for p in parts if p and not _NOT_A_NAME.fullmatch(p) and not _UNKNOWN.fullmatch(p)]
    return names or [_compact(plain) or plain.strip()]


def _compact(name: str) -> str:
    return re.sub(r"[\W_]", "", _AFFIX.sub("", name))

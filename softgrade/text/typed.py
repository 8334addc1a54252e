"""One spelling for text that systems save in several ways."""

import unicodedata

_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}


def as_typed(text: str) -> str:
    """Some systems save "ë" as two characters, and PDFs "fi" as one. Training text has neither."""
    return unicodedata.normalize("NFC", text).translate(_LIGATURES).replace("\u00ad", "")

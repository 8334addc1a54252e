"""A draft as files. Every export is a function of a draft. No JAX.

>>> from softgrade.documents.formats import parse_document
>>> from softgrade.leveling.draft import Draft
>>> content(Draft(parse_document("Ants *dig*.", markdown=True), [3, 5]), "md")
b'Grade 3: Ants *dig*.\\nGrade 5: Ants *dig*.\\n'
"""

from softgrade.documents.losses import gathering_losses
from softgrade.export.destinations import destinations
from softgrade.export.formats import FORMATS, choose_format, format_of
from softgrade.export.options import Options
from softgrade.export.saving import content, save, version_text
from softgrade.text.files import write_together

__all__ = [
    "FORMATS",
    "Options",
    "choose_format",
    "content",
    "destinations",
    "format_of",
    "gathering_losses",
    "save",
    "version_text",
    "write_together",
]

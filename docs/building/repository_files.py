"""A MkDocs hook. Files outside docs/ that the manual links to, such as model cards, join the site.

The links are written for a reader of the repository. In the site, those files stand under repository/.
"""

import posixpath
import re
from pathlib import Path

from mkdocs.structure.files import File, InclusionLevel

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"
LINK = re.compile(r"(?<=\]\()(?!\w+:)[^)#\s]+")  # The path of a relative link.


def address_of(path):
    """A file's place in the site."""
    if path.is_relative_to(DOCS):
        return path.relative_to(DOCS).as_posix()
    return f"repository/{path.relative_to(ROOT).as_posix()}"


def on_files(files, config):
    """Adds the model cards, and then whatever any page links to."""
    waiting = sorted(ROOT.glob("softgrade/bundled/*/README.md")) + sorted(DOCS.rglob("*.md"))
    seen = set()
    while waiting:
        path = waiting.pop().resolve()
        if path in seen or not path.is_file():
            continue
        seen.add(path)
        if not path.is_relative_to(DOCS):
            place, source = address_of(path), str(path)
            files.append(File.generated(config, place, abs_src_path=source, inclusion=InclusionLevel.NOT_IN_NAV))
        if path.suffix == ".md":
            waiting += [path.parent / target for target in LINK.findall(path.read_text(encoding="utf-8"))]
    return files


def on_page_markdown(markdown, page, **_):
    """Points each link at its file's place in the site. A link to no file stays, for MkDocs to report."""

    def moved(link):
        target = (Path(page.file.abs_src_path).parent / link[0]).resolve()
        if not target.is_file():
            return link[0]
        return posixpath.relpath(address_of(target), posixpath.dirname(page.file.src_uri) or ".")

    return LINK.sub(moved, markdown)

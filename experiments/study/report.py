"""A finished study: its tables, on disk and for a notebook."""

from pathlib import Path

from experiments.study.plan import slug
from experiments.study.rendering import Table
from experiments.study.results import Results
from experiments.study.tables import tables
from softgrade.errors import SoftgradeError
from softgrade.text.files import write_text

_PACKAGES = "% Needs \\usepackage{booktabs,adjustbox}, and XeLaTeX or LuaLaTeX for text outside Latin alphabets.\n"


class Report:
    def __init__(self, results: Results, folder: Path) -> None:
        self.results, self.folder, self._tables = results, folder, tables(results)

    def table(self, title: str) -> Table:
        """Such as "Table 2" or "Table 4: FKGL"."""
        if (name := slug(title.replace("'", ""))) not in self._tables:
            raise SoftgradeError(
                f"there is no {title!r}: choose from {'; '.join(t.title for t in self._tables.values())}"
            )
        return self._tables[name]

    def markdown(self) -> str:
        return "\n".join(["# Results\n", *(table.markdown() for table in self._tables.values())])

    _repr_markdown_ = markdown

    def write(self) -> None:
        files = {f"{name}.csv": table.csv() for name, table in self._tables.items()}
        if "not-run" not in self._tables:  # The study has been finished since that table was written.
            (self.folder / "not-run.csv").unlink(missing_ok=True)
        latex = "\n".join([_PACKAGES, *(table.latex() for table in self._tables.values())])
        for name, text in (files | {"tables.md": self.markdown(), "tables.tex": latex}).items():
            write_text(self.folder / name, text)

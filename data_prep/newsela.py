"""Newsela (Xu et al. 2015), from a licence holder's own copy, in any of three forms. Grades are the documents'."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations
from pathlib import Path

from data_prep.alignment import align
from softgrade.corpus.pairs import Pair
from softgrade.corpus.records import read_records
from softgrade.corpus.splits import SPLITS, split_pairs
from softgrade.errors import SoftgradeError, warn
from softgrade.limits import LARGEST_PAIR_FILE
from softgrade.text.files import read_bytes, read_lines
from softgrade.text.grades import parse_grade
from softgrade.text.sentences import sentences

ALIGNED = "newsela_articles_20150302.aligned.sents.txt"
VERSIONS = "newsela_articles_20150302.5versions.sents.json"
AUTO, METADATA = "aligned-sentence-pairs-all.tsv", "articles_metadata.csv"
FORMS = {"aligned": ALIGNED, "auto": AUTO, "articles": METADATA}  # The paper's comes first.
PAPERS_COUNTS = {"train": 94_208, "valid": 1_129, "test": 1_077}
_LAST_DOCUMENTS = {"train": 1070, "valid": 1100, "test": 1130}
_TOO_ALIKE = {(0, 1), (1, 2), (2, 3)}  # Zhang and Lapata (2017) leave these pairs of versions out.
_METADATA_COLUMNS = ("slug", "language", "grade", "version", "filename")
_AUTO_ID = re.compile(r"(.+)\.(\w+)-(\d+)-(\d+)-(\d+)")

Splits = dict[str, list[Pair]]
Grades = Mapping[tuple[str, int], int]  # By document and version.
Match = tuple[str, int, int, str, str]  # The document, its harder and easier versions, and their texts.


def form_in(folder: Path) -> str:
    if not folder.is_dir():
        raise SoftgradeError(f"there is no folder {folder}: Newsela is licensed on request, and cannot be downloaded")
    for form, name in FORMS.items():
        if any(folder.rglob(name)):
            return form
    raise SoftgradeError(f"{folder} has none of Newsela's files: {', '.join(FORMS.values())}")


def newsela(folder: Path, form: str | None = None) -> Splits:
    """Only the 2015 release numbers its documents, so only it can have Zhang and Lapata's own split."""
    form = form or form_in(folder)
    if form == "aligned":
        grades = _numbered_grades(_find(folder, VERSIONS))
        splits: Splits = {split: [] for split in SPLITS}
        for pair in _graded(_aligned(_find(folder, ALIGNED)), grades):
            number = int(str(pair.document).removeprefix("DOC"))
            splits[next((split for split, last in _LAST_DOCUMENTS.items() if number <= last), "test")].append(pair)
        return splits
    metadata = _find(folder, METADATA)
    grades, files = _metadata(metadata)
    matches = _auto(_find(folder, AUTO)) if form == "auto" else _articles(metadata.with_name("articles"), files)
    return dict(zip(SPLITS, split_pairs(_graded(matches, grades)), strict=True))


def _find(folder: Path, name: str) -> Path:
    """The archives unpack into folders of their own."""
    found = sorted(folder.rglob(name))
    if len(found) != 1:
        raise SoftgradeError(f"{folder} must hold one {name}, and has {len(found) or 'none'}")
    return found[0]


def _graded(matches: Iterator[Match], grades: Grades) -> list[Pair]:
    pairs, blank = [], 0
    for document, harder, easier, source, target in matches:
        if (harder, easier) in _TOO_ALIKE:
            continue
        if missing := [version for version in (harder, easier) if (document, version) not in grades]:
            raise SoftgradeError(f"Newsela's list of grades has none for {document}, version {missing[0]}")
        if source.strip() and target.strip():
            source, target = (" ".join(text.split()) for text in (source, target))
            pairs.append(Pair(source, target, grades[document, easier], grades[document, harder], document))
        else:
            blank += 1
    if blank:
        warn(f"left out {blank:,} of Newsela's pairs, which have a blank side")
    if not pairs:
        raise SoftgradeError("Newsela's files hold no pairs")
    return pairs


def _rows(path: Path, width: int) -> Iterator[tuple[str, list[str]]]:
    """Where each row is, and its cells. Nothing is quoted in these files."""
    for number, line in enumerate(read_lines(path, most=LARGEST_PAIR_FILE), 1):
        where, cells = f"{path}, line {number}", line.split("\t")
        if len(cells) == width:
            yield where, cells
        elif line.strip():
            raise SoftgradeError(f"{where}: {len(cells)} cells, where this form has {width}")


def _aligned(path: Path) -> Iterator[Match]:
    for where, (document, harder, easier, source, target) in _rows(path, 5):
        if not re.fullmatch(r"DOC\d+ V\d V\d", labels := f"{document} {harder} {easier}"):
            raise SoftgradeError(f"{where}: {labels!r} should be like 'DOC1 V0 V4'")
        yield document, int(harder[1:]), int(easier[1:]), source, target


def _numbered_grades(path: Path) -> Grades:
    try:
        return {
            (f"DOC{number}", version): grade
            for number, document in enumerate(json.loads(read_bytes(path, LARGEST_PAIR_FILE)), 1)
            for version, grade in enumerate(
                sorted((parse_grade(article["grade_level"]) for article in document["articles"]), reverse=True)
            )
        }
    except (ValueError, KeyError, TypeError) as error:
        raise SoftgradeError(f"{path} is not a list of documents with graded articles: {error}") from None


def _metadata(path: Path) -> tuple[Grades, dict[tuple[str, int], str]]:
    """Each English article's grade, and its file."""
    grades, files = {}, {}
    for line, record in read_records(path, _METADATA_COLUMNS):
        slug, language, grade, version, name = (record.get(column, "").strip() for column in _METADATA_COLUMNS)
        if not re.fullmatch(r"[A-Za-z]{2}", language) or not re.fullmatch(r"\d(\.0)?", version):
            raise SoftgradeError(f"{path}, line {line}: {language!r} and {version!r} should be like en and 0")
        if language.lower() == "en":
            article = slug, int(version[0])
            try:
                grades[article], files[article] = parse_grade(grade), name
            except SoftgradeError as error:
                raise SoftgradeError(f"{path}, line {line}: {error}") from None
    return grades, files


def _auto(path: Path) -> Iterator[Match]:
    """newsela-auto (Jiang et al. 2020) gives a row to each part of a split sentence."""
    parts: dict[tuple[str, int, int, str, str], dict[tuple[int, int], str]] = defaultdict(dict)
    for where, (simple_id, simple, complex_id, complex_) in _rows(path, 4):
        easier, harder = _AUTO_ID.fullmatch(simple_id), _AUTO_ID.fullmatch(complex_id)
        if not easier or not harder:
            raise SoftgradeError(f"{where}: {complex_id if easier else simple_id!r} should be like 'slug.en-0-1-2'")
        if harder[2] == "en":
            place = int(easier[4]), int(easier[5])
            parts[harder[1], int(harder[3]), int(easier[3]), complex_id, complex_][place] = simple
    for (document, high, low, _, source), found in parts.items():
        yield document, high, low, source, " ".join(found[place] for place in sorted(found))


def _articles(folder: Path, files: Mapping[tuple[str, int], str]) -> Iterator[Match]:
    """Whole articles, aligned as OneStopEnglish's are. Headings and sentences that are only copied are left out."""
    versions = defaultdict(list)
    for document, version in sorted(files):
        versions[document].append(version)
    for document, found in versions.items():
        lines = {version: read_lines(folder / files[document, version]) for version in found}
        texts = {v: [s for line in lines[v] if not line.startswith("#") for s in sentences(line)] for v in found}
        for harder, easier in sorted(set(combinations(found, 2)) - _TOO_ALIKE):
            for source, target in align(texts[harder], texts[easier]):
                if source != target:
                    yield document, harder, easier, source, target

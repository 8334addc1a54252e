import csv
import io
import json

import openpyxl
import pytest

from softgrade import SoftgradeError, SoftgradeWarning
from softgrade.corpus.pair_files import read_pairs, write_pairs
from softgrade.corpus.pairs import Pair
from softgrade.corpus.splits import load_splits, split_pairs

ROWS = [['"Go," said Zoë; it was late.', 'Zoë said, "Go."', 4], ['It is 5" wide.', "It is small.", 2]]
CLEAN = [Pair(*row) for row in ROWS]
HEADER = ["source", "target", "grade"]


def delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


FILES = {
    "typed.tsv": "".join("\t".join(map(str, row)) + "\n" for row in [HEADER, *ROWS]),
    "spreadsheet.tsv": delimited([HEADER, *ROWS], delimiter="\t"),
    "all_quoted.tsv": delimited([HEADER, *ROWS], delimiter="\t", quoting=csv.QUOTE_ALL),
    "marked.csv": "\ufeff" + delimited([HEADER, *ROWS]),
    "semicolons.CSV": delimited([HEADER, *ROWS], delimiter=";"),
    "titled.csv": delimited(
        [["My pairs, 2026"], [], [" Level", "Complex ", "SIMPLE"], *([g, s, t] for s, t, g in ROWS)]
    ),
    "untidy.csv": delimited(
        [HEADER, [ROWS[0][0].replace("; ", ";\n"), ROWS[0][1], "4th"], ["", "", ""], [*ROWS[1][:2], "2.0", ""]]
    ),
    "lines.jsonl": "\n\n".join(json.dumps(dict(zip(HEADER, row, strict=True))) for row in ROWS),
}


@pytest.mark.parametrize("name", FILES)
def test_files_as_people_save_them(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name].encode())
    assert read_pairs(tmp_path / name) == CLEAN


def test_a_workbook_with_notes_on_another_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Pairs")
    for row in [HEADER, *ROWS]:
        sheet.append(row)
    book.save(tmp_path / "p.xlsx")
    assert read_pairs(tmp_path / "p.xlsx") == CLEAN


def test_another_encoding_needs_its_flag(tmp_path):
    (tmp_path / "p.csv").write_bytes(delimited([HEADER, *ROWS]).encode("cp1252"))
    with pytest.raises(SoftgradeError, match="--encoding"):
        read_pairs(tmp_path / "p.csv")
    assert read_pairs(tmp_path / "p.csv", "cp1252") == CLEAN


def test_a_missing_grade_is_measured_and_clamped(tmp_path):
    (tmp_path / "p.tsv").write_text("source\ttarget\nx\tGo on.\ny\tA dog ran across the enormous meadow.\n")
    with pytest.warns(SoftgradeWarning, match="FKGL"):
        assert [pair.grade for pair in read_pairs(tmp_path / "p.tsv")] == [2, 6]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("p.csv", 'source,target,grade\n"a\nb",c,4\nd,e,fourth\n', "line 4: 'fourth' is not a grade"),
        ("p.csv", "source,target,grade\na, b,c,4\n", "line 2: 4 cells"),
        ("p.csv", 'source,target\n"a,b\nc,d\n', "line 2: .*quotation"),
        ("p.tsv", "source\ttarget\nonly one\n", "line 2: the target is missing"),
        ("p.tsv", "a\tb\t4\n", "no header"),
        ("p.tsv", "source\tcomplex\ttarget\n", "more than one column gives the source"),
        ("p.tsv", "source\ttarget\n", "no pairs"),
        ("p.jsonl", '{"source": "a", "target": "b"}\n{"source": \n', "line 2: not JSON"),
        ("p.jsonl", '{"source": "a", "target": ["b", "c"]}', "line 1: the target must be one value"),
        ("p.xlsx", "source,target", "save it again as .xlsx"),
    ],
)
def test_a_bad_file_is_reported_with_its_place(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(SoftgradeError, match=f"{name}.*{message}"):
        read_pairs(tmp_path / name)


@pytest.mark.parametrize("key", ["document", "source"])
def test_one_file_splits_by_document_or_source_whatever_its_order(key):
    pairs = [Pair(f"s{n // 2}", f"t{n}", 4, None, f"d{n // 10}" if key == "document" else None) for n in range(400)]
    parts = split_pairs(pairs)
    train, valid, test = ({getattr(pair, key) for pair in part} for part in parts)
    assert [len(part) for part in parts] == [360, 20, 20]
    assert not (train & valid or train & test or valid & test)
    assert [set(part) for part in split_pairs(pairs[::-1])] == [set(part) for part in parts]


def test_overlap_between_splits_is_only_a_warning(tmp_path):
    for split in ("train", "valid"):
        write_pairs(tmp_path / f"{split}.jsonl", CLEAN)
    with pytest.warns(SoftgradeWarning, match="2 of 2 valid pairs"):
        assert load_splits(tmp_path).valid == CLEAN


def test_the_starter_corpus_is_whole_and_split_by_document():
    splits = load_splits(None)[:3]
    assert sum(map(len, splits)) == 35_832
    assert sum(len({pair.document for pair in split}) for split in splits) == 1792
    assert len({pair.document for split in splits for pair in split}) == 1792

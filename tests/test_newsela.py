import socket

import pytest

from data_prep.__main__ import main
from data_prep.newsela import ALIGNED, AUTO, METADATA, VERSIONS, newsela
from softgrade import SoftgradeError
from softgrade.corpus.splits import load_splits, pairs_to_count
from tests.newsela_fixture import write_aligned, write_articles, write_auto

# Zhang and Lapata's 0→2, 0→3, 0→4, 1→3, 1→4, 2→4 and 3→4, as the fixture's grades.
KEPT = [(12, 6), (12, 4), (12, 2), (8, 4), (8, 2), (6, 2), (4, 2)]


def test_the_papers_form_has_zhang_and_lapatas_split_and_each_documents_grades(tmp_path):
    write_aligned(tmp_path / "unpacked")
    splits = newsela(tmp_path)
    documents = {split: sorted({pair.document for pair in pairs}) for split, pairs in splits.items()}
    assert documents == {"train": ["DOC1", "DOC1069", "DOC1070", "DOC2"], "valid": ["DOC1071"], "test": ["DOC1101"]}
    assert [(pair.source_grade, pair.grade) for pair in splits["test"]] == KEPT
    assert [pair.source_grade for pair in splits["train"] if pair.document == "DOC2"][:4] == [11, 11, 11, 8]
    assert splits["test"][0][:2] == tuple(
        f'The {size} goat ran , and it said " hi " .' for size in ("colossal", "huge")
    )


@pytest.mark.parametrize(("write", "stop"), [(write_auto, " ."), (write_articles, ".")])
def test_the_later_forms_join_a_split_sentence_and_keep_documents_whole(tmp_path, write, stop):
    splits = newsela(write(tmp_path))
    dog = [pair for pairs in splits.values() for pair in pairs if pair.document == "the-dog"]
    assert [(pair.source_grade, pair.grade) for pair in dog] == KEPT
    assert dog[2].target == f"The big dog ran{stop} It said hi{stop}"
    assert [len(pairs) for pairs in splits.values()] == [28, 7, 7]
    assert [len({pair.document for pair in pairs}) for pairs in splits.values()] == [4, 1, 1]


@pytest.mark.parametrize(
    ("write", "name", "old", "new", "message"),
    [
        (write_aligned, ALIGNED, "DOC1\tV0\tV2\t", "DOC1\tV0\t", "line 2: 4 cells"),
        (write_aligned, ALIGNED, "DOC1\tV0\tV2", "DOC1\t0\tV2", "line 2: 'DOC1 0 V2'"),
        (write_aligned, ALIGNED, "DOC1\t", "DOC2000\t", "none for DOC2000, version 0"),
        (write_aligned, VERSIONS, "grade_level", "level", "not a list of documents"),
        (write_auto, AUTO, "the-dog.en-1-1-9", "dog", "line 1: 'dog'"),
        (write_auto, METADATA, ",12.0,", ",x,", "line 3: 'x' is not a grade"),
        (write_articles, METADATA, "the-cat.en.2", "lost", "cannot read .*lost.txt"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, write, name, old, new, message):
    path = write(tmp_path) / name
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    with pytest.raises(SoftgradeError, match=message):
        newsela(tmp_path)


def test_the_command_writes_pair_files_and_sets_their_counts_beside_the_papers(tmp_path, capsys):
    main(["--newsela", str(write_aligned(tmp_path / "own")), "--out", str(tmp_path / "pairs")])
    assert capsys.readouterr().out.splitlines()[1].split()[-2:] == ["28", "94,208"]
    assert list(load_splits(tmp_path / "pairs")[:3]) == list(newsela(tmp_path / "own").values())


@pytest.fixture
def tfds_folder(tmp_path, monkeypatch):
    pytest.importorskip("tensorflow_datasets")
    monkeypatch.setenv("TFDS_DATA_DIR", str(tmp_path / "tfds"))
    reached = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address, **_: reached.append(address) or [])
    yield tmp_path / "tfds"
    assert reached == []


def test_a_dataset_gives_the_files_pairs_in_order_and_notices_changed_inputs(tfds_folder, tmp_path):
    own, name = write_aligned(tmp_path / "own"), "tfds:softgrade_newsela"
    with pytest.raises(SoftgradeError, match="is not prepared"):
        load_splits(name)
    for _ in range(2):
        main(["--newsela", str(own), "--tfds"])
    assert list(load_splits(name)[:3]) == list(newsela(own).values())
    (own / ALIGNED).write_text((own / ALIGNED).read_text().replace("dog", "café"), encoding="utf-8")
    with pytest.raises(SoftgradeError, match="holds other pairs"):
        main(["--newsela", str(own), "--tfds"])
    main(["--newsela", str(own), "--tfds", "--overwrite"])
    assert pairs_to_count(name) == newsela(own)["train"]


def test_the_builders_work_through_tfds_itself(tfds_folder, tmp_path, monkeypatch):
    import tensorflow_datasets as tfds

    from data_prep import datasets
    from softgrade.corpus.starter import starter_pairs

    monkeypatch.setattr(datasets, "starter_pairs", lambda split: starter_pairs(split)[:50])
    datasets.SoftgradeStarter().download_and_prepare()
    assert load_splits("tfds:softgrade_starter").valid == starter_pairs("valid")[:50]
    builder = datasets.SoftgradeNewsela()
    builder.download_and_prepare(download_config=tfds.download.DownloadConfig(manual_dir=write_auto(tmp_path / "own")))
    assert len(builder.as_data_source("validation")) == 7

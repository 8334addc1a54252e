import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("simplify", "no command or file 'simplify'"),
        ("decode --grade 4 Hello.", "--grade"),
        ("decode --grades 1 Hello.", "'1' is not a grade"),
        ("decode --grades 4 --input absent.txt", "absent.txt"),
        ("decode --grades 4 --model absent Hello.", "absent does not exist"),
        ("decode --grades 4 --model . Hello.", "holds no trained model"),
        ("decode --grades 4 --nbest 6 --beam 5 Hello.", "--nbest"),
        ("decode --grades 4 --beam 0 Hello.", "--beam"),
        ("decode --grades 4 --beam 5000 Hello.", "--beam"),
        ("decode --grades 4", "no text"),
        ("decode --grades 4 bad.tsv", "use --input"),
        ("decode Hello. --input bad.tsv", "not both"),
        ("train --loss pmi", "pmi"),
        ("train --dropout 1.5", "--dropout"),
        ("train --max-steps -1", "--max-steps"),
        ("train --data absent", "absent"),
        ("train --data bad.tsv", "bad.tsv, line 3: 'x'"),
        ("train --config bad.tsv", "not valid TOML"),
        ("train --config typo.toml", "did you mean batch_size"),
        ("evaluate --source bad.tsv", "--hypothesis and --references"),
        ("grade ...", "no words"),
        ("grade --input latin.txt", "--encoding"),
        ("grade --input latin.txt --encoding klingon", "klingon"),
        ("weights --data .", "no train file"),
        ("weights --top 0", "--top"),
    ],
)
def test_a_mistake_is_one_line_and_status_two(cli, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    Path("bad.tsv").write_text("source\ttarget\tgrade\na\tb\t4\nc\td\tx\n")
    Path("typo.toml").write_text("batchsize = 4")
    Path("latin.txt").write_bytes("café".encode("cp1252"))
    result = cli(*arguments.split())
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert cause in result.err
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    "arguments",
    [
        *([f"softgrade.{name}", "--help"] for name in ("train", "decode", "evaluate", "grade", "weights")),
        ["softgrade", "--help"],
        ["softgrade", "grade", "It is big."],
    ],
)
def test_help_and_grade_do_not_import_jax(arguments):
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", *arguments], cwd=ROOT, capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert (result.returncode, bool(result.stdout)) == (0, True)
    assert "softgrade.config" in imported
    assert "jax" not in imported


def test_output_is_utf8_whatever_the_locale(tmp_path):
    (pairs := tmp_path / "pairs.tsv").write_text("source\ttarget\tgrade\nZoë slept.\tZoë hid.\t2\n", encoding="utf-8")
    command = [sys.executable, "-m", "softgrade.weights", "--data", pairs, "--word", "zoë"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert "zoë" in result.stdout.decode()

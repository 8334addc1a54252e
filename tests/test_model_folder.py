import json
import shutil

import pytest

import softgrade
from softgrade.models.stored import BUNDLED


@pytest.fixture
def folder(toy_run, tmp_path):
    return shutil.copytree(toy_run / "model", tmp_path / "copy")


def test_a_model_folder_stands_alone(folder):
    assert {path.suffix for path in folder.iterdir()} == {".json", ".safetensors"}
    assert softgrade.load(folder).simplify("The colossal dog ran.", 2) == "The big dog ran."


@pytest.mark.parametrize("name", ["weights.safetensors", "vocabulary.json", "model.json", "word_counts.json"])
def test_a_truncated_file_is_reported(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:-20])
    with pytest.raises(softgrade.SoftgradeError, match="damaged or incomplete"):
        softgrade.load(folder)


@pytest.mark.parametrize(("change", "message"), [({"format_version": 2}, "newer"), ({"config": {}}, "does not fit")])
def test_a_description_that_does_not_suit_is_reported(folder, change, message):
    path = folder / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(softgrade.SoftgradeError, match=message):
        softgrade.load(folder)


def test_a_calibration_from_an_earlier_release_is_passed_over(folder):
    (folder / "calibration.json").write_text('{"intercept": -1.5, "weights": {"confidence": -2}, "most_risk": 0.2}')
    assert softgrade.load(folder).rewrite(["The colossal dog ran."], 2, raw=True)[0].output == "The big dog ran."


@pytest.mark.parametrize("name", BUNDLED)
def test_a_bundled_model_is_small_and_trained_with_ppmi(name):
    assert sum(path.stat().st_size for path in BUNDLED[name].iterdir()) <= (40e6 if name == "t5-large" else 15e6)
    assert json.loads((BUNDLED[name] / "model.json").read_text())["loss"] == "ppmi"

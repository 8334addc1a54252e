"""Downloads and the `models` command, against a hub on this machine."""

import hashlib
import json
import shutil
from collections import Counter
from pathlib import Path

import pytest
from filelock import FileLock

from softgrade.engines import catalog
from softgrade.engines.loading import load_engine
from softgrade.engines.protocol import Request
from softgrade.errors import SoftgradeError
from softgrade.models import hub
from softgrade.models.hub import VERIFIER_BASE, HubModel, Pin
from softgrade.models.stored import BUNDLED, open_model
from softgrade.models.t5.pretrained import Pretrained
from softgrade.progress import Cancelled
from tests.loopback import Handler, serving
from tests.toy_t5 import write_toy_model

BASE = "our/base"


def commit_of(name):
    return hashlib.sha1(name.encode()).hexdigest()


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def adapter(toy_t5, tmp_path_factory):
    folder = write_toy_model(Pretrained.named(str(toy_t5)), tmp_path_factory.mktemp("adapter"))
    description = json.loads((folder / "model.json").read_text())
    description["config"] |= {"base": BASE, "revision": commit_of(BASE)}
    (folder / "model.json").write_text(json.dumps(description))
    return folder


@pytest.fixture
def server(toy_t5, adapter, tmp_path, monkeypatch):
    """It has a toy base, pinned, for a bundled model named "toy"; and a toy in the place of the verifier's base."""

    class Hub(Handler):
        models = {BASE: files_in(toy_t5), VERIFIER_BASE: {"model.safetensors": b"0123456789" * 1000}}
        calls = Counter()
        refusals = []  # The statuses of the next answers.
        sent = None

        def do_GET(self):
            name, _, rest = self.path[1:].partition("/resolve/")
            content = self.models.get(name, {}).get(rest.partition("/")[2])
            self.calls[self.command] += 1
            commit = {"X-Repo-Commit": commit_of(name)}
            if self.refusals:
                self.answer(self.refusals.pop())
            elif name not in self.models:
                self.answer(404, headers={"X-Error-Code": "RepoNotFound"})
            elif content is None:
                self.answer(404, headers=commit | {"X-Error-Code": "EntryNotFound"})
            else:
                self.answer(200, content, commit | {"ETag": hashlib.sha1(content).hexdigest()}, self.sent)

        do_HEAD = do_GET

    for name, files in Hub.models.items():
        monkeypatch.setitem(hub.PINNED, name, Pin(commit_of(name), {file: len(data) for file, data in files.items()}))
    monkeypatch.setitem(BUNDLED, "toy", adapter)
    monkeypatch.setattr(hub, "_WORTH_ANNOUNCING", 5000)
    monkeypatch.setattr("time.sleep", lambda seconds: None)  # The library waits between its tries.
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv(hub.COPIES, raising=False)
    with serving(Hub) as address:
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
        move_to(tmp_path / "first machine", monkeypatch)
        yield Hub


def move_to(machine, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(machine / "hub"))
    monkeypatch.setenv("SOFTGRADE_CACHE", str(machine / "softgrade"))


def rewrite(model):
    return load_engine(model, engine="ctranslate2").generate([Request(text="The dog ran.", grade=2)])[0][0].text


def test_the_first_use_is_announced_once_and_counted_in_bytes_and_the_next_is_offline(server):
    reports = []
    load_engine("toy", engine="ctranslate2", on_progress=reports.append)
    downloading = [report for report in reports if report.stage == "downloading"]
    size = sum(map(len, server.models[BASE].values()))
    (message,) = [report.message for report in downloading if report.message]
    assert BASE in message and "of disk" in message
    assert [report.done for report in downloading] == sorted(report.done for report in downloading)
    assert (downloading[-1].done, downloading[-1].total) == (size, size)
    server.calls.clear()
    load_engine("toy", engine="jax")
    shutil.rmtree(HubModel.named(BASE).file("config.json").parents[2])
    assert rewrite("toy")  # The converted model needs nothing of its base.
    assert not server.calls


def test_a_model_in_shards_needs_no_network_the_second_time(server):
    index = json.dumps({"weight_map": {"a": "1.safetensors", "b": "2.safetensors"}}).encode()
    files = {"config.json": b"{}", "model.safetensors.index.json": index, "1.safetensors": b"1", "2.safetensors": b"2"}
    server.models["our/shards"] = files
    first = HubModel.named("our/shards").weight_files()
    server.calls.clear()
    assert HubModel.named("our/shards").weight_files() == first
    assert ([path.read_bytes() for path in first], server.calls) == ([b"1", b"2"], {})


def test_a_429_is_tried_again(server):
    server.refusals += [429, 429]
    assert HubModel.named(BASE).file("config.json").read_bytes() == server.models[BASE]["config.json"]


def test_a_download_that_breaks_off_or_is_cancelled_is_whole_the_next_time(server):
    def cancel(progress):
        if progress.done:
            raise Cancelled

    model, server.sent = HubModel.named(BASE), 100
    with pytest.raises(SoftgradeError, match="cannot download our/base: run this again .* SOFTGRADE_MODELS=DIR"):
        hub.download([model])
    server.sent = None
    with pytest.raises(Cancelled):
        hub.download([model], cancel)
    assert model.file("model.safetensors").read_bytes() == server.models[BASE]["model.safetensors"]


def test_the_part_of_a_killed_download_is_removed_but_not_that_of_a_live_one(server, tmp_path):
    cache, model = tmp_path / "first machine" / "hub", HubModel.named(BASE)
    blob = model.file("config.json").resolve()
    lock = cache / ".locks" / "models--our--base" / f"{blob.name}.lock"
    live, killed = (blob.with_name(f"{name}.0123abcd.incomplete") for name in (blob.name, "other"))
    live.touch()
    killed.touch()
    with FileLock(lock):
        hub.download([model])
    assert (live.exists(), killed.exists()) == (True, False)


def test_a_disk_that_is_too_full_is_refused_before_any_download(server, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=10**9)
    monkeypatch.setattr("shutil.disk_usage", lambda _: usage)
    with pytest.raises(SoftgradeError, match=r"need 2\.0 GB of disk, but .* has 1\.0 GB free"):
        hub.download([HubModel.named(BASE)], prepared_size=2 * 10**9)
    assert not server.calls


def test_a_first_checked_run_announces_the_model_and_the_verifier_together(server, cli):
    status, _, err = cli("decode", "--model", "toy", "--grades", "2", "The dog ran.")
    (announcement,) = [line for line in err.splitlines() if "Downloading" in line]
    assert (status, BASE in announcement, VERIFIER_BASE in announcement) == (0, True, True)


@pytest.mark.parametrize("command", ["decode", "level"])
def test_a_grade_that_the_model_lacks_is_refused_before_any_download(server, cli, tmp_path, command):
    (handout := tmp_path / "handout.txt").write_text("The enormous animals consumed numerous bananas.")
    source = [handout] if command == "level" else ["--input", handout]
    status, _, err = cli(command, *source, "--model", "toy", "--grades", "12")
    assert (status, "not trained for grade 12" in err) == (2, True)
    assert not server.calls


def test_a_model_folder_on_the_hub_writes_what_it_does_here(server, adapter):
    server.models["our/adapter"] = files_in(adapter)
    server.models["our/bilstm"] = files_in(Path(__file__).with_name("format_1") / "run" / "model")
    assert rewrite("hf:our/adapter") == rewrite(adapter)
    assert files_in(open_model("hf:our/bilstm").folder) == server.models["our/bilstm"]


@pytest.mark.parametrize(
    ("name", "message"),
    [("hf:no/such", "has no public no/such"), ("hf:our/base", "has no model.json"), ("hf:", "OWNER/NAME")],
)
def test_a_wrong_name_on_the_hub_is_one_line(server, name, message):
    with pytest.raises(SoftgradeError, match=message):
        open_model(name)


def test_download_list_and_remove(server, cli, tmp_path):
    def row(name):
        return next(line for line in cli("models", "list").out.splitlines() if line.startswith(name))

    assert catalog.needs_of("toy").to_download == sum(map(len, server.models[BASE].values()))
    assert row("toy").endswith("to download") and row("verifier").endswith("to download")
    assert not server.calls
    status, _, err = cli("models", "download", "toy")
    assert (status, err.count("Downloading"), BASE in err, VERIFIER_BASE in err) == (0, 1, True, True)
    assert row("toy").endswith("ready") and row("verifier").endswith("ready")
    assert cli("models", "remove", "toy").out.startswith("Freed")
    assert row("toy").endswith("to download") and row("verifier").endswith("ready")
    cli("models", "remove", "verifier")
    assert [path for path in tmp_path.rglob("*") if path.is_file() and path.stat().st_size > 1000] == []
    assert "nothing to remove" in cli("models", "remove", "toy").out


def test_removing_a_folder_of_ones_own_deletes_only_its_conversion(server, cli, adapter, tmp_path, monkeypatch):
    monkeypatch.delitem(BUNDLED, "toy")
    rewrite(own := shutil.copytree(adapter, tmp_path / "run" / "model"))
    assert str(own) in cli("models").out
    assert cli("models", "remove", own.parent).out.startswith("Freed")
    assert (catalog.other_conversions(), files_in(own), HubModel.named(BASE).missing()) == ({}, files_in(adapter), {})


def test_a_copy_serves_a_machine_with_no_network(server, cli, adapter, tmp_path, monkeypatch):
    server.models["our/adapter"] = files_in(adapter)
    assert cli("models", "download", "hf:our/adapter", "--to", tmp_path / "stick").status == 0
    assert not any(path.is_symlink() for path in (tmp_path / "stick").rglob("*"))
    expected = rewrite("toy")
    move_to(tmp_path / "school", monkeypatch)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    status, _, err = cli("decode", "--model", "toy", "--raw", "--grades", "2", "The dog ran.")
    assert status == 2 and err.splitlines()[-1].startswith("error: cannot download our/base")
    monkeypatch.setenv(hub.COPIES, str(tmp_path / "stick"))
    assert rewrite("toy") == rewrite("hf:our/adapter") == expected
    assert catalog.needs_of("verifier").to_download == 0


@pytest.mark.parametrize("arguments", [["remove"], ["list", "--to", "x"], ["download", "t6"], ["fetch"]])
def test_a_mistake_in_the_command_is_one_line(server, cli, arguments):
    status, out, err = cli("models", *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)


@pytest.mark.parametrize("name", hub.PINNED)
def test_the_pinned_sizes_are_those_of_the_real_files(hub_model, name):
    model = hub_model(name)
    assert {file: model.file(file).stat().st_size for file in model.pinned_sizes()} == model.pinned_sizes()

"""Files that a release wrote must open whole, and predict as they did."""

import json
import zipfile
from pathlib import Path

import pytest

import mixdist as md
from mixdist.saving.archive import VERSION
from mixdist.saving.files import FORMATS
from mixdist.saving.values import VALUES
from tests.saving import specimens

RECORDS = {
    records.with_name(f"{name}.mixdist"): shown
    for records in sorted(Path(__file__).parent.glob("version_*/records.jsonl"))
    for name, shown in map(json.loads, records.read_text().splitlines())
}


def assert_close(found, expected):
    if isinstance(expected, dict):
        assert list(found) == list(expected)
        found, expected = list(found.values()), list(expected.values())
    if isinstance(expected, list):
        for one, other in zip(found, expected, strict=True):
            assert_close(one, other)
    else:
        assert found == (pytest.approx(expected, 1e-8) if type(expected) is float else expected)


def tags(node):
    if isinstance(node, dict):
        return set(node).union(*map(tags, node.values()))
    return set().union(*map(tags, node)) if isinstance(node, list) else set()


@pytest.mark.parametrize("path", RECORDS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_released_file_shows_what_its_result_did(path, tmp_path):
    specimens.register_plugins()
    loaded, new = md.load(path), specimens.rows_for(path.stem)
    for result in loaded, md.load(loaded.save(tmp_path / "again.mixdist")):
        assert_close(specimens.record(result, new, has_labels=path.stem != "dask"), RECORDS[path])


@pytest.mark.parametrize("name", ["chosen_k", "hclust", "mic2mac", "dask"])
def test_a_released_file_is_reported(name, tmp_path):
    loaded = md.load(Path(__file__).with_name("version_1") / f"{name}.mixdist")
    assert "<img" in loaded.report(tmp_path / "report.html").read_text()


def test_the_files_of_this_version_use_every_tag_and_algorithm():
    used, paths = set(), [path for path in RECORDS if path.parent.name == f"version_{VERSION}"]
    for path in paths:
        with zipfile.ZipFile(path) as file:
            used |= tags(json.loads(file.read("result.json"))["contents"])
    assert used >= {*FORMATS[VERSION].forms, "member", "same", "float"}
    assert {RECORDS[path]["algorithm"] for path in paths} >= set(md.list_algorithms().index)


def test_a_result_is_written_with_the_fields_of_this_version(tmp_path):
    def fields(path):
        with zipfile.ZipFile(path) as file:
            # Which forms hold plain values depends on the release of pandas.
            return tags(json.loads(file.read("result.json"))["contents"]) - {*VALUES, "same"}

    specimens.register_plugins()
    for path in RECORDS:
        if path.parent.name == f"version_{VERSION}":
            assert fields(md.load(path).save(tmp_path / "again.mixdist")) == fields(path)


def test_a_file_of_version_1_says_what_is_known_of_how_it_was_made():
    loaded = md.load(Path(__file__).with_name("version_1") / "chosen_k.mixdist")
    assert (loaded.version, loaded.seed, loaded.column_weights) == ("0.1.0", None, None)

import datetime as dt
import enum
import json
import pickle
import zipfile
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal, assert_series_equal

import mixdist as md
from mixdist.saving import archive
from tests.saving.tables import survey

TABLE = survey()
METHODS = [{"algorithm": name} for name in md.list_algorithms().index]
METHODS += [
    {"algorithm": algorithm, "measure": measure}
    for algorithm in ("pam", "kpt")
    for measure in ("lin", "jdm", "eskin", "cbdm")
]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "result.mixdist"


@pytest.fixture
def saved(path):
    return md.fit(TABLE, k=3, truth="class", algorithm="pam", measure="jdm").save(path)


def assert_same(one, other):
    if isinstance(one, pd.DataFrame):
        assert_frame_equal(one, other)
    elif isinstance(one, pd.Series):
        assert_series_equal(one, other)
    else:
        assert_array_equal(one, other)


@pytest.mark.parametrize("method", METHODS, ids=lambda method: "-".join(method.values()))
def test_a_loaded_result_is_the_saved_one(path, method):
    result = md.fit(TABLE, k=[2, 3], truth="class", n_init=2, weights=TABLE["age"].values, **method)
    loaded = md.load(md.load(result.save(path)).save(path))
    new = TABLE.mask(np.random.default_rng(0).random(TABLE.shape) < 0.4)

    for name in ("labels", "sizes", "centers", "columns", "criteria"):
        assert_same(getattr(loaded, name), getattr(result, name))
    for name in ("k", "objective", "converged", "measure", "algorithm", "notes"):
        assert getattr(loaded, name) == getattr(result, name)
    for name in ("profile", "tidy", "glance", "separation", "score"):
        assert_same(getattr(loaded, name)(), getattr(result, name)())
    assert loaded.details.keys() == result.details.keys()
    for name, value in result.details.items():
        assert_same(loaded.details[name], value)
    assert (str(loaded.summary()), repr(loaded)) == (str(result.summary()), repr(result))
    assert_same(loaded.predict(new), result.predict(new))
    assert_same(loaded.score(TABLE["owner"]), result.score(TABLE["owner"]))
    assert_same(pickle.loads(pickle.dumps(loaded)).predict(new), result.predict(new))
    if result.learned:
        assert_same(loaded.learned.pairwise(new), result.learned.pairwise(new))


@pytest.mark.parametrize(
    "values",
    [
        pd.cut(np.arange(6), 3),
        pd.date_range("2020", periods=6, freq="D", tz="UTC"),
        pd.date_range("2020", periods=6, freq="ns"),
        pd.period_range("2020", periods=6, freq="M"),
        pd.to_timedelta(np.arange(6), "h"),
        pd.array([1, 1, 2, 2, None, 3], dtype="Int64"),
        pd.array(list("aabbcc"), dtype="string"),
        pd.array([0.5, 0.5, 2, 2, 3, 3], dtype="double[pyarrow]"),
        [dt.time(hour) for hour in range(6)],
        [Decimal(n) / 4 for n in range(6)],
        [b"a", b"a", b"\xff", b"\xff", b"c", b"c"],
        [(1, "a"), (1, "a"), (2, "b"), (2, "b"), (3, "c"), (3, "c")],
        [2**70, 2**70, 1, 1, 5, 5],
    ],
    ids=lambda values: str(pd.Series(values).dtype),
)
def test_any_sort_of_label_and_index_comes_back(path, values):
    table = pd.DataFrame({0: pd.Series(values), ("x", 1): [0, 0, 0, 9, 9, 9]})
    table.index = pd.Index(values)
    result = md.fit(table, k=2, nominal=0, algorithm="kmd")
    loaded = md.load(result.save(path))
    assert loaded.labels.index.tolist() == table.index.tolist()
    assert_same(loaded.centers, result.centers)
    assert_same(loaded.predict(table), result.labels)


def test_a_loaded_result_plots_and_says_what_it_cannot_do(path, tmp_path):
    loaded = md.load(md.fit(TABLE, "~ . - class", k=[2, 3], algorithm="hclust").save(path))
    assert "Dendrogram" in loaded.report(tmp_path / "report.html").read_text()
    assert loaded.details["tree"].cut(3).nunique() == 3
    for call in (loaded.silhouette, loaded.stability, loaded.margins, loaded.augment):
        with pytest.raises(md.MixdistError, match="saved result does not hold"):
            call()


def test_the_file_of_a_batch_algorithm_holds_no_rows(path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 2)))
    with zipfile.ZipFile(md.fit(table, k=2, algorithm="kpt").save(path)) as file:
        whole = b"".join(map(file.read, file.namelist()))
    inner = np.sort(table[0].to_numpy())[1:-1]  # the range is part of the schema
    assert not any(x.tobytes() in whole or repr(float(x)).encode() in whole for x in inner)


def test_a_plugins_tables_load_without_the_plugin(path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(md.measures.definition.MEASURES, "_by_name", {})
        md.register_measure("mine")(lambda column: 1 - np.eye(len(column.levels)))
        result = md.fit(TABLE, k=3, measure="mine")
        result.save(path)
    assert_same(md.load(path).predict(TABLE), result.labels)


def test_a_function_of_two_rows_is_found_by_name(path):
    md.register_measure("mine", needs="rows")(lambda x, y: abs(x["age"] - y["age"]))
    result = md.fit(TABLE[["age"]], k=3, measure="mine")
    assert_same(md.load(result.save(path)).predict(TABLE), result.labels)


def test_a_failed_save_leaves_the_earlier_file(saved, monkeypatch):
    before, colour = saved.read_bytes(), enum.Enum("Colour", "red blue")
    with pytest.raises(md.MixdistError, match="Colour cannot be saved"):
        md.fit(pd.DataFrame({"c": [*colour] * 2}), k=2).save(saved)
    monkeypatch.setattr(archive.np, "save", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        md.fit(survey(100), k=2).save(saved)
    assert [file.read_bytes() for file in saved.parent.iterdir()] == [before]


def rewritten(path, change):
    with zipfile.ZipFile(path) as file:
        members = {name: file.read(name) for name in file.namelist()}
    document = json.loads(members["result.json"])
    change(document)
    copy = path.with_name("changed")
    with zipfile.ZipFile(copy, "w") as file:
        for name, content in (members | {"result.json": json.dumps(document)}).items():
            file.writestr(name, content)
    return copy


def test_bad_files_are_told_apart(saved):
    with pytest.raises(md.MixdistError, match=r"version 99.*newer mixdist"):
        md.load(rewritten(saved, lambda document: document.update(version=99)))
    saved.write_bytes(saved.read_bytes()[:-200])
    with pytest.raises(md.MixdistError, match="truncated or damaged"):
        md.load(saved)
    for content in (b"", b"a,b\n1,2\n", pickle.dumps(print)):
        saved.write_bytes(content)
        with pytest.raises(md.MixdistError, match="not a file that mixdist saved"):
            md.load(saved)


def test_a_pickle_inside_the_file_is_never_run(path, tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    document = {"format": "mixdist", "version": 1, "contents": {"k": {"member": 0}}}
    with zipfile.ZipFile(path, "w") as file:
        file.writestr("result.json", json.dumps(document))
        with file.open("0.npy", "w") as member:
            np.save(member, np.array([Trap()]), allow_pickle=True)
    with pytest.raises(md.MixdistError, match="damaged"):
        md.load(path)
    assert not (tmp_path / "ran").exists()


def test_flipped_bytes_are_refused_or_harmless(saved):
    rng, whole, labels = np.random.default_rng(0), saved.read_bytes(), md.load(saved).labels
    for place in rng.integers(len(whole), size=150):
        saved.write_bytes(whole[:place] + bytes([whole[place] ^ 0x41]) + whole[place + 1 :])
        try:
            loaded = md.load(saved)
        except md.MixdistError:
            continue
        assert_same(loaded.predict(TABLE), labels)


def places(node):
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in keys:
        yield node, key
        yield from places(node[key])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "method", [("pam", "jdm"), ("hclust", "lin"), ("woc", "udm"), ("hybrid", None)]
)
def test_altered_contents_give_only_our_error(path, method):
    md.fit(TABLE, k=3, truth="class", algorithm=method[0], measure=method[1]).save(path)
    rng, refused = np.random.default_rng(0), 0
    odd = [
        None,
        -1,
        0,
        70_000,
        2**40,
        0.5,
        "x",
        [],
        {},
        {"same": 0},
        {"member": 0},
        {"float": ["nan"]},
    ]

    def change(document):
        part = document["contents"][rng.choice(["predictor", "predictor", "learned", "outline"])]
        node, key = (spots := list(places(part)))[rng.integers(len(spots))]
        node[key] = odd[rng.integers(len(odd))]

    for _ in range(60):
        try:
            md.load(rewritten(path, change)).predict(TABLE)
        except md.MixdistError:
            refused += 1
    assert refused > 10


def test_a_file_of_version_1_still_opens():
    loaded = md.load(Path(__file__).with_name("version_1.mixdist"))
    assert (loaded.algorithm, loaded.measure, loaded.k) == ("hybrid", "udm", 3)
    assert loaded.score(TABLE["class"])["ari"] == 1
    assert_same(loaded.predict(TABLE), loaded.labels.set_axis(TABLE.index))
    assert "50% & $5" in str(loaded.summary())
    assert loaded.learned.levels("health").index.tolist() == ["poor", "fair", "good"]


@pytest.mark.parametrize("extra", [[np.sqrt], {"a": 1}, np.int64(4)], ids=repr)
def test_any_option_of_a_learnt_measure_is_saved_as_it_looks(path, extra):
    md.register_measure("mine")(lambda column, extra=None: 1 - np.eye(len(column.levels)))
    result = md.fit(TABLE, k=3, measure=md.measure("mine", extra=extra))
    loaded = md.load(md.load(result.save(path)).save(path))
    assert repr(loaded.learned) == repr(result.learned)
    assert_same(loaded.predict(TABLE), result.labels)


def test_a_function_of_two_rows_keeps_its_options_or_is_refused(path):
    md.register_measure("mine", needs="rows")(
        lambda x, y, on=(), how=abs: sum(how(x[name] - y[name]) for name in on)
    )
    table = TABLE[["age"]].head(12)
    result = md.fit(table, k=3, measure=md.measure("mine", on={"age"}))
    assert_same(md.load(result.save(path)).predict(table), result.labels)
    with pytest.raises(md.MixdistError, match=r"cannot be saved.*option"):
        md.fit(table, k=3, measure=md.measure("mine", on=["age"], how=np.abs)).save(path)


@pytest.mark.parametrize("ablation", ["I", "II"])
def test_an_ablation_is_saved_with_the_distance_that_it_used(path, ablation):
    result = md.fit(TABLE, k=3, algorithm=md.algorithm("mic2mac", ablation=ablation))
    loaded = md.load(result.save(path))
    assert_same(loaded.predict(TABLE), result.predict(TABLE))
    assert_same(loaded.learned.pairwise(TABLE), result.learned.pairwise(TABLE))


@pytest.mark.filterwarnings("ignore::mixdist.MixdistWarning")
@pytest.mark.parametrize("algorithm", ["auto", "pam", "hclust"])
def test_columns_that_took_no_part_stay_out_of_the_file(path, algorithm):
    table = TABLE.assign(name=[f"private{n}x" for n in range(60)], remark="private")
    result = md.fit(table, "~ . - remark", k=3, algorithm=algorithm)
    with zipfile.ZipFile(result.save(path)) as file:
        assert not any(b"private" in file.read(name) for name in file.namelist())

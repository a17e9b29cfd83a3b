"""Plugins installed as packages, good and broken."""

import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

import mixdist as md
from mixdist.plugins import advertised

GOOD = """
import numpy as np
import mixdist as md

@md.register_measure({name!r})
def twice(column):
    return 2 - 2 * np.eye(len(column.levels))
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    modules = []

    def install(module, source, entries, group="mixdist.measures"):
        (tmp_path / f"{module}.py").write_text(source)
        info = tmp_path / f"{module}-1.0.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {module}\nVersion: 1.0\n")
        lines = "".join(f"{entry} = {module}\n" for entry in entries)
        (info / "entry_points.txt").write_text(f"[{group}]\n{lines}")
        modules.append(module)

    yield install
    for module in modules:
        sys.modules.pop(module, None)


def greatest(measure):
    return md.dist(md.datasets.load("lenses"), measure=measure).condensed.max()


def test_a_plugin_is_imported_only_when_used_or_listed(install):
    install("plugin_one", GOOD.format(name="one"), ["one"])
    install("plugin_two", GOOD.format(name="two"), ["two"])

    greatest("hamming")
    with pytest.raises(md.MixdistError, match="Did you mean 'two'"):
        greatest("twoo")
    assert not {"plugin_one", "plugin_two"} & set(sys.modules)

    assert greatest("ONE") == 2
    assert "plugin_two" not in sys.modules
    assert md.list_measures().loc["two", "package"] == "plugin_two"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import not_installed", "No module named 'not_installed'"),
        ("def broken(:", "SyntaxError"),
        ("raise SystemExit(3)", "SystemExit"),
        ("", "does not register"),
        (GOOD.format(name="bad") + "1 / 0", "ZeroDivisionError"),
    ],
)
def test_a_broken_plugin_gives_one_message_and_harms_nothing(install, source, cause):
    install("plugin_bad", source, ["bad"])
    install("plugin_one", GOOD.format(name="one"), ["one"])

    assert (greatest("hamming"), greatest("one")) == (1, 2)
    with pytest.raises(md.MixdistError, match=f"'plugin_bad'.*{cause}"):
        greatest("bad")
    with pytest.warns(md.MixdistWarning, match=cause) as caught:
        listed = md.list_measures().index
    assert len(caught) == 1
    assert "one" in listed
    assert "bad" not in listed


@pytest.mark.parametrize("registers", ["hamming", "other"])
def test_a_plugin_cannot_take_a_built_in_name(install, registers):
    install("plugin_thief", GOOD.format(name=registers), ["hamming"])
    with pytest.warns(md.MixdistWarning, match="plugin_thief.*'hamming' is taken by mixdist"):
        md.list_measures()
    assert greatest("hamming") == 1


def test_a_clash_between_plugins_is_reported(install):
    install("plugin_one", GOOD.format(name="same"), ["same"])
    install("plugin_two", GOOD.format(name="same"), ["same"])
    with pytest.warns(md.MixdistWarning, match="'same' is taken by plugin_"):
        greatest("same")


def test_flawed_metadata_elsewhere_does_not_hide_a_plugin(install):
    install("unrelated", "", ["tool", "tool"], group="console_scripts")
    install("plugin_one", GOOD.format(name="one"), ["one"])
    assert greatest("one") == 2


@pytest.mark.parametrize(
    "contents", [b"[console_scripts]\nno equals sign\n", b"[caf\xe9]\na = b\n", b"a = b\n", b"\0"]
)
def test_unreadable_metadata_elsewhere_does_not_hide_a_plugin(install, tmp_path, contents):
    install("unrelated", "", [])
    (tmp_path / "unrelated-1.0.dist-info/entry_points.txt").write_bytes(contents)
    install("plugin_one", GOOD.format(name="one"), ["one"])
    assert "one" in md.list_measures().index


@pytest.mark.parametrize("entry", [Path("elsewhere"), b"elsewhere", None])
def test_entries_of_the_path_that_are_not_text_do_no_harm(install, monkeypatch, entry):
    install("plugin_one", GOOD.format(name="one"), ["one"])
    monkeypatch.setattr(sys, "path", [entry, *sys.path])
    assert greatest("one") == 2
    assert "one" in md.list_measures().index
    assert "kmd" in md.list_algorithms().index


def test_a_folder_that_imports_ignore_advertises_nothing(install, monkeypatch, tmp_path):
    install("plugin_one", GOOD.format(name="one"), ["one"])
    monkeypatch.setattr(sys, "path", [tmp_path, *sys.path[1:]])
    assert "one" not in md.list_measures().index


def test_only_the_first_version_on_the_path_counts(install, monkeypatch, tmp_path):
    install("plugin_one", GOOD.format(name="one"), ["one"])
    older = tmp_path / "older/plugin_one-0.9.dist-info"
    shutil.copytree(tmp_path / "plugin_one-1.0.dist-info", older)
    (older / "entry_points.txt").write_text("[mixdist.measures]\nwithdrawn = plugin_one\n")
    monkeypatch.setattr(sys, "path", [*sys.path, str(older.parent), str(tmp_path)])
    assert [each.name for each in advertised("mixdist.measures")].count("one") == 1
    assert "withdrawn" not in md.list_measures().index


def test_threads_find_one_plugin_at_once(install):
    install("plugin_slow", "import time; time.sleep(0.05)" + GOOD.format(name="slow"), ["slow"])
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(greatest, ["slow"] * 4)) == [2] * 4


def test_a_plugin_that_fails_does_not_undo_one_that_another_thread_loads(install, monkeypatch):
    cues = SimpleNamespace(begun=threading.Event(), fail=threading.Event())
    monkeypatch.setitem(sys.modules, "cues", cues)
    ending = "import cues; cues.begun.set(); cues.fail.wait(10); 1 / 0"
    install("plugin_bad", GOOD.format(name="bad") + ending, ["bad"])
    install("plugin_good", GOOD.format(name="good"), ["good"])
    with ThreadPoolExecutor(1) as pool:
        failing = pool.submit(md.measure, "bad")
        assert cues.begun.wait(10)
        md.measure("good")
        cues.fail.set()
        with pytest.raises(md.MixdistError, match="ZeroDivisionError"):
            failing.result()
    assert greatest("good") == 2

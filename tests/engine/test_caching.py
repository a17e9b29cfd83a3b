"""The cache never gives old or damaged machine code, and never stops a call."""

import ast
import errno
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

import mixdist as md

PACKAGE = Path(md.__file__).parent
PROBE = """
from mixdist.arrays import TIE
from mixdist.engine.kernels import lanes
from mixdist.engine.kernels.compiling import kernel

@kernel
def probe(x):
    return lanes.total(lanes.root(lanes.full(x))) + round(TIE)
"""
USE_PROBE = """
from mixdist.engine.kernels.probe import probe
print(probe(4.0), "loaded" if probe.stats.cache_hits else "compiled")
"""


def run(program, folder, **environment):
    command = [sys.executable, "-B", "-c", program]
    done = subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_a_change_outside_a_kernels_own_file_is_compiled(tmp_path):
    copy, cache = tmp_path / "mixdist", tmp_path / "cache"
    shutil.copytree(PACKAGE, copy, ignore=shutil.ignore_patterns("__pycache__"))
    for package in (copy, copy / "engine"):
        (package / "__init__.py").write_text("")  # spares importing pandas
    (copy / "engine/kernels/probe.py").write_text(PROBE)

    def use():
        return run(USE_PROBE, tmp_path, NUMBA_CACHE_DIR=str(cache))

    assert [use(), use()] == ["16.0 compiled", "16.0 loaded"]
    for name, old, new, value in [
        ("engine/kernels/lanes.py", '"sqrt"', '"fabs"', 32.0),
        ("arrays.py", "TIE = 1e-12", "TIE = 1.0", 33.0),
        ("engine/kernels/probe.py", "@kernel", "\n@kernel", 33.0),
    ]:
        (copy / name).write_text((copy / name).read_text().replace(old, new))
        assert use() == f"{value} compiled"
    assert len(list(cache.glob("*/*"))) == 1


def test_every_constant_that_kernels_import_is_in_the_key():
    from mixdist.engine.kernels.caching import CONSTANTS

    imported = {
        alias.name
        for path in (PACKAGE / "engine/kernels").glob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
        if (source := getattr(node, "module", alias.name)).startswith("mixdist")
        and not source.startswith("mixdist.engine.kernels")
    }
    assert imported - {"Bools", "Floats", "Ints", "MixdistError"} == set(CONSTANTS)


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    """Define a kernel anew, as a new process would. Its cache is in `tmp_path / "cache"`."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(numba.config, "reload_config", lambda: None)

    def fresh(body="values[1]"):
        (tmp_path / "small.py").write_text(
            "from mixdist.engine.kernels.compiling import kernel\n"
            f"@kernel\ndef second(values):\n    return {body}\n"
        )
        os.utime(tmp_path / "small.py", (0, 0))  # older versions of numba go by the time
        return runpy.run_path(str(tmp_path / "small.py"), run_name=__package__)["second"]

    return fresh


def is_loaded(second):
    assert second(np.arange(3.0)) == 1
    return bool(second.stats.cache_hits)


def overwrite_machine_code(path):
    contents = path.read_bytes()
    middle = len(contents) // 4
    path.write_bytes(contents[:middle] + bytes(200) + contents[middle + 200 :])


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:-20]),
        lambda path: path.write_bytes(b"garbage\n" * 50),
        overwrite_machine_code,
        lambda path: (path.unlink(), path.mkdir()),
    ],
    ids=["empty", "truncated", "garbage", "overwritten", "folder"],
)
def test_a_damaged_file_is_compiled_again_and_replaced(fresh, tmp_path, damage):
    assert not is_loaded(fresh())
    for path in list(tmp_path.glob("cache/*/*")):
        damage(path)
    assert [is_loaded(fresh()), is_loaded(fresh())] == [False, True]


@pytest.mark.parametrize("blocked", [False, True])
def test_the_folder_may_go_after_import(fresh, tmp_path, blocked):
    second = fresh()
    shutil.rmtree(tmp_path / "cache")
    if blocked:
        (tmp_path / "cache").touch()
    assert not is_loaded(second)
    assert is_loaded(fresh()) != blocked


def test_a_full_disk_leaves_no_old_code_in_use(fresh, tmp_path, monkeypatch):
    def replace(source, target, real=os.replace):
        if str(target).endswith(".nbc"):
            raise OSError(errno.ENOSPC, "No space left on device")
        real(source, target)

    assert fresh("values[2] + 0")(np.arange(3.0)) == 2
    with monkeypatch.context() as full:
        full.setattr(os, "replace", replace)
        assert not is_loaded(fresh())
    assert not list(tmp_path.glob("cache/*/*"))
    assert [is_loaded(fresh()), is_loaded(fresh())] == [False, True]


def test_each_signature_and_setting_keeps_its_own_code(fresh, monkeypatch):
    short = np.arange(3.0)[:1]
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", None)
    assert fresh()(short) == fresh()(np.arange(3)) == 1
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", 1)
    with pytest.raises(IndexError):
        fresh()(short)
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", None)
    assert is_loaded(fresh())


WITHOUT_JIT = """
import mixdist as md, pytest
table = md.datasets.load("zoo")
for call in [md.fit, md.dist, md.compare, lambda x: md.fit(x, k=2, algorithm="hclust")] * 2:
    with pytest.raises(md.MixdistError, match="NUMBA_DISABLE_JIT is set.*Unset it"):
        call(table)
"""


def test_every_call_says_that_the_compiler_is_turned_off():
    run(WITHOUT_JIT, PACKAGE.parent, NUMBA_DISABLE_JIT="1")

"""Mic2Mac finds the same neighbors by a tree as by a scan."""

import pandas as pd
import pytest

import mixdist as md
from mixdist.engine.tree import SearchTree
from tests.algorithms.tables import planted


def layers_by(monkeypatch, choose, table, **keywords):
    monkeypatch.setattr(SearchTree, "if_worthwhile", choose)
    return md.fit(table, k=4, algorithm="mic2mac", **keywords).details["objects"]


@pytest.mark.parametrize(
    ("measure", "columns"),
    [
        ("emd", {}),
        ("gower", {}),
        ("gower", {"nominal": 0, "ordinal": 0}),
        ("hamming", {"nominal": 4, "numeric": 0}),
        ("udm", {"ordinal": 4, "numeric": 0}),
        ("goodall", {"nominal": 4, "numeric": 0}),
    ],
)
def test_a_tree_in_every_layer(monkeypatch, measure, columns):
    table = planted(700, **columns)
    keywords = {"measure": measure, "column_weights": {table.columns[0]: 3}}
    by_tree = layers_by(monkeypatch, SearchTree.of, table, **keywords)
    by_scan = layers_by(monkeypatch, lambda *_: None, table, **keywords)
    pd.testing.assert_frame_equal(by_tree, by_scan, check_exact=True)


def test_a_large_narrow_table_gets_a_tree(monkeypatch):
    table, trees, choose = planted(5000, nominal=2, ordinal=1), [], SearchTree.if_worthwhile

    def recording(distance, rows):
        trees.append(choose(distance, rows))
        return trees[-1]

    by_tree = layers_by(monkeypatch, recording, table, n_jobs=2)
    by_scan = layers_by(monkeypatch, lambda *_: None, table, n_jobs=1)
    assert trees[0] is not None
    pd.testing.assert_frame_equal(by_tree, by_scan, check_exact=True)

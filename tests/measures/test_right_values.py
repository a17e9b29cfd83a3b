"""Every measure against numbers from R, from the papers, and from literal transcriptions."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import mixdist as md

RIGHT = json.loads(Path(__file__).with_name("right_values.json").read_text())
BLIND = "degenerate/burnaby"


def table(name, columns=None):
    frame = pd.DataFrame(
        {
            column["name"]: pd.array(column["values"], dtype=float)
            if column["kind"] == "numeric"
            else pd.Categorical(column["values"], column["levels"], column["kind"] == "ordinal")
            for column in RIGHT["tables"][name]["columns"]
        }
    )
    return frame[columns or frame.columns]


def close(actual, expected):
    assert_allclose(actual, np.array(expected, dtype=float), rtol=1e-9, atol=1e-12)


def steps(ending):
    chosen = [step for step in RIGHT["steps"] if step["what"].endswith(ending)]
    return pytest.mark.parametrize("step", chosen, ids=lambda s: f"{s['table']}: {s['what']}")


def learnt(step):
    measure = md.measure(step["what"].split()[0], **step.get("options", {}))
    return md.learn(table(step["table"], step["columns"]), measure=measure)


def test_a_measure_that_sees_nothing_is_refused():
    (case,) = [case for case in RIGHT["cases"] if case["id"] == BLIND]
    assert not any(case["condensed"])
    with pytest.raises(md.MixdistError, match=r"'burnaby' sees no difference.*'p', 'q', 'r'"):
        md.dist(table(case["table"], case["columns"]), measure="burnaby")


@pytest.mark.parametrize(
    "case", [case for case in RIGHT["cases"] if case["id"] != BLIND], ids=lambda case: case["id"]
)
def test_distances(case):
    frame, options = table(case["table"], case["columns"]), dict(case["options"])
    weights = dict(zip(case["columns"], options.pop("weights", []), strict=False))
    expected = np.array(case["condensed"], dtype=float)
    pairs = np.ones(len(expected), dtype=bool)
    if case["measure"] == "udm" and weights:
        # In these values the column of weight 0 trains the measure, as one of a tiny weight does.
        weights = {name: weight or 1e-30 for name, weight in weights.items()}
        pairs = ~np.isnan(expected)
    keywords = {"measure": md.measure(case["measure"], **options), "column_weights": weights}

    close(md.dist(frame, **keywords).condensed[pairs], expected[pairs])
    square = md.learn(frame, **keywords).pairwise(frame, frame)
    close(square[np.triu_indices(len(frame), 1)][pairs], expected[pairs])


@steps("level tables")
def test_level_tables(step):
    learned = learnt(step)
    for name, expected in step["value"].items():
        close(learned.levels(name), expected)


@steps("interdependence R")
def test_interdependence(step):
    close(learnt(step).details["interdependence"], step["value"])


@steps("contexts")
def test_contexts(step):
    contexts = learnt(step).details["contexts"]
    found = {name: set(row.index[row]) for name, row in contexts.iterrows()}
    assert found == {name: set(context) for name, context in step["value"].items()}


@steps("coding")
def test_codings(step):
    close(learnt(step).transform(table(step["table"], step["columns"])), step["value"])


@pytest.mark.parametrize("kind", ["nominal", "ordinal"])
@pytest.mark.parametrize("case", RIGHT["interdependence"], ids=lambda case: f"{case['rows']} rows")
def test_interdependence_of_a_contingency_table(case, kind):
    cells = pd.DataFrame(case["counts"]).stack().rename_axis(["r", "s"]).reset_index(name="n")
    learned = md.learn(cells, freq_weights="n", **{kind: ["r", "s"]})
    close(learned.details["interdependence"].loc["r", "s"], case[kind])


@pytest.mark.parametrize("call", [md.dist, md.learn])
@pytest.mark.parametrize("case", RIGHT["errors"], ids=lambda case: case["measure"])
def test_refusals(case, call):
    with pytest.raises(md.MixdistError, match=f'{case["why"][-11:]}.*"udm"'):
        call(table(case["table"]), measure=case["measure"])


def test_the_worked_example_of_the_udm_paper():
    relation, phi, distance = (entry["value"] for entry in RIGHT["published"][:3])
    learned = md.learn(table("udm_example"))
    found = learned.levels("A1").loc["A", "C"]

    close(learned.details["interdependence"].loc["A1"], relation)
    assert found == pytest.approx(distance, abs=0.01)
    assert found == pytest.approx(np.dot(relation, phi) / 3, abs=0.005)
    unweighted = md.learn(table("udm_example"), measure="dm4").levels("A1").loc["A", "C"]
    assert unweighted == pytest.approx(np.mean(phi), abs=0.005)


def test_the_toy_example_of_the_mic2mac_paper():
    toy = RIGHT["published"][4]
    found = md.learn(pd.DataFrame(toy["data"]), measure="emd").levels("r")
    own_cost = 1 - np.eye(4)
    expected = own_cost + toy["value"]["weight"] * np.array(toy["value"]["cost"])
    close(found.loc[toy["levels"], toy["levels"]], expected)


def test_lsm_spot_check():
    check = RIGHT["spot_checks"][0]
    frame = pd.DataFrame({"x": np.repeat(range(5), check["counts"])})
    found = md.learn(frame, ordinal="x", measure="lsm").levels("x").to_numpy()
    close(1 - found[[0, 1, 0, 1], [1, 2, 2, 3]], check["value"])


def test_udm_can_break_the_triangle_inequality():
    frame = pd.DataFrame({name: [False] * 199 + [True] for name in range(6)})
    frame["r"] = np.repeat(["a", "b", "c"], [20, 20, 160])
    found = md.learn(frame).levels("r").to_numpy()
    close(found[[0, 0, 1], [1, 2, 2]], RIGHT["spot_checks"][1]["value"])


@pytest.mark.parametrize("measure", ["udm", "ebdm", "hamming", "emd", "gud"])
@pytest.mark.parametrize(
    "values",
    [
        np.repeat(range(11), [2, 4, 2, 2, 4, 2, 4, 4, 2, 2, 4]),
        np.repeat(range(11), [4, 2, 2, 2, 4, 4, 4, 2, 2, 2, 4]),
        np.arange(33.0) ** 2,
        np.arange(33),
    ],
    ids=["ties", "symmetric ties", "no ties", "evenly spaced"],
)
def test_negating_a_column_changes_no_distance(values, measure):
    frame = pd.DataFrame({"x": values, "y": np.array(list("abc"))[np.sqrt(values).astype(int) % 3]})
    one, other = (
        md.dist(f, numeric="x", measure=measure) for f in (frame, frame.assign(x=-values))
    )
    close(one.condensed, other.condensed)


def test_a_column_that_a_measure_cannot_see_gets_a_note():
    frame = pd.DataFrame({"flag": [True, False] * 3, "pet": list("aabbbc")})
    assert md.learn(frame, measure="burnaby").notes == [
        "The measure 'burnaby' sees no difference in 'flag'."
    ]


@pytest.mark.parametrize("values", [[0, 2, 4, 10], [*range(0, 40, 2), 60], [*range(0, 30, 2)] * 6])
def test_negating_a_column_changes_no_distance_of_a_new_row(values):
    fitted, new = pd.DataFrame({"x": values}), pd.DataFrame({"x": range(-1, 62)})
    close(md.learn(fitted).pairwise(new), md.learn(-fitted).pairwise(-new))

"""Formulas select columns and set kinds, and are never run."""

import random

import pandas as pd
import pytest

import mixdist as md


@pytest.fixture
def table():
    return pd.DataFrame({"a": [1, 2, 3], "b": [3, 1, 1], "c": ["lo", "hi", "lo"]})


def kinds(*arguments, **keywords):
    columns = md.learn(*arguments, measure="gower", **keywords).columns
    return ", ".join(f"{name} {kind}" for name, kind in columns["kind"].items())


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("~ .", "a numeric, b numeric, c nominal"),
        ("c + a", "c nominal, a numeric"),
        ("~ a + a", "a numeric"),
        ("~ . - b", "a numeric, c nominal"),
        ("~.-b", "a numeric, c nominal"),
        ("~ . - (a + b)", "c nominal"),
        ("~ . - a - b + a", "c nominal, a numeric"),
        ("~ a +\n b", "a numeric, b numeric"),
        ("c ~ .", "a numeric, b numeric"),
        ("~ ordinal(a) + nominal(b)", "a ordinal, b nominal"),
        ("~ ordered(a) + C(b)", "a ordinal, b nominal"),
        ("~ numeric( a )", "a numeric"),
        ("~ C(a) + .", "a nominal, b numeric, c nominal"),
        ("~ . + C(a)", "a nominal, b numeric, c nominal"),
        ("~ ordinal(.) - c", "a ordinal, b ordinal"),
        ("~ ordinal(c, levels=('lo', 'hi'))", "c ordinal"),
    ],
)
def test_selection_and_kinds(table, formula, expected):
    assert kinds(table, formula) == expected


def test_table_and_formula_come_in_either_order_or_by_name(table):
    assert kinds("~ a", table) == "a numeric"
    assert kinds("~ a", data=table) == "a numeric"
    assert kinds(table, formula="~ a") == "a numeric"


def test_keywords_declare_only_what_the_formula_selects(table):
    assert kinds(table, "~ a", nominal=["a", "b"]) == "a nominal"


def test_formula_and_keywords_must_agree(table):
    with pytest.raises(md.MixdistError, match="'a' is declared both ordinal and nominal"):
        md.learn(table, "~ ordinal(a)", nominal="a")
    with pytest.raises(md.MixdistError, match="'c' is given two orders"):
        md.learn(table, "~ ordinal(c, ['lo', 'hi'])", ordinal={"c": ["hi", "lo"]})


@pytest.mark.parametrize("name", ["class", "my age", "a+b", "x ~ y", "(%)", "it's", ".", "größe"])
def test_backticks(name):
    table = pd.DataFrame({name: [1, 2], "other": [1, 2]})
    assert kinds(table, f"~ `{name}`") == f"{name} numeric"
    assert kinds(table, f"~ ordinal(`{name}`)") == f"{name} ordinal"


def test_names_that_are_numbers_keywords_or_dotted():
    table = pd.DataFrame({0: [1, 2], 2019: [1, 2], "class": [1, 2], "q.1": [1, 2]})
    found = kinds(table, "~ C(`2019`) + C(class) + q.1 + 0")
    assert found == "2019 nominal, class nominal, q.1 numeric, 0 numeric"


def test_levels_may_hold_any_sign():
    levels = ["(0, 10]", "a ~ b", "`", "it's", "<18"]
    learned = md.learn(pd.DataFrame({"x": levels[::-1]}), f"~ ordinal(x, {levels!r})")
    assert learned.columns.loc["x", "levels"] == levels


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("~ a:b", "':' has no meaning"),
        ("~ a*b", r"'\*' has no meaning"),
        ("~ a | b", r"'\|' has no meaning"),
        ("~ a b", "missing before b"),
        ("~ a +", "ends too early"),
        ("", "ends too early"),
        ("~ (a + b", "ends too early"),
        ("~ `a", "not closed"),
        ("a ~ b ~ c", "more than one '~'"),
        ("a + b ~ c", "left of '~'"),
        (". ~ c", "left of '~'"),
        ("c ~ a + c", "'c' holds the known classes"),
        ("~ . - bb", "'bb'.*Did you mean 'b'"),
        ("cc ~ a", "'cc'.*Did you mean 'c'"),
        ("~ . - 1", "no intercept"),
        ("~ a - a", "No column is left"),
        ("~ ordnal(a)", "Did you mean 'ordinal'"),
        ("~ nominal(a, [1, 2])", "a column and nothing else"),
        ("~ ordinal(c, [lo, hi])", "not a plain list"),
        ("~ ordinal(a) + C(a)", "'a' is declared both"),
    ],
)
def test_refusals(table, formula, message):
    with pytest.raises(md.MixdistError, match=message) as refusal:
        md.learn(table, formula)
    assert "\x1b" not in str(refusal.value)


def test_a_name_with_a_sign_is_shown_in_backticks():
    with pytest.raises(md.MixdistError, match="`self-rating`"):
        md.learn(pd.DataFrame({"self-rating": [1, 2]}), "~ self-rating")


@pytest.mark.parametrize(
    "formula",
    ["~ CODE", "CODE ~ a", "~ {CODE}", "~ I(CODE)", "~ C(CODE)", "~ ordinal(a, [CODE])"],
)
def test_no_code_is_run(table, formula, tmp_path):
    trace = tmp_path / "trace"
    with pytest.raises(md.MixdistError):
        md.learn(table, formula.replace("CODE", f"open({str(trace)!r}, 'w')"))
    assert not trace.exists()


def test_any_text_is_either_read_or_refused(table):
    pieces = [
        *"abc.+-~ ()[]{},`'\"\\:*|%=#10\n\0é²",
        *["ordinal(", "C(", "['lo', 'hi']", "[[1]]", "levels=", " + ", "_quoted_0_", "1e999"],
    ]
    seeds = ["~ a + b", "c ~ . - a", "~ ordinal(c, ['lo', 'hi']) + C(`a`)", ""]
    rng = random.Random(0)
    read = 0
    for _ in range(1500):
        text = rng.choice(seeds)
        for _ in range(rng.randint(1, 4)):
            at = rng.randint(0, len(text))
            text = text[:at] + rng.choice(pieces) + text[at + rng.randint(0, 1) :]
        try:
            md.learn(table, text, measure="hamming")
        except md.MixdistError:
            continue
        read += 1
    assert 20 < read < 1000


@pytest.mark.parametrize("written", [r"'a\d'", r"r'a\d'", r"'a\\d'", r"'\x61\d'"])
def test_a_backslash_in_a_level_is_read_as_python_reads_it_without_a_warning(written):
    table = pd.DataFrame({"x": ["b", "a\\d"]})
    learned = md.learn(table, f"~ ordinal(x, ['b', {written}])")
    assert learned.levels("x").index.tolist() == ["b", "a\\d"]

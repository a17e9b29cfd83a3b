"""Labels as people type them."""

import pandas as pd
import pytest

import mixdist as md


def learn(values, **keywords):
    return md.learn(pd.DataFrame({"x": values}), measure="hamming", **keywords)


def levels(values, **keywords):
    return learn(values, **keywords).columns.loc["x", "levels"]


@pytest.mark.parametrize(
    "slip",
    [" São Luís", "São Luís\t", "SÃO LUÍS", "Sa\u0303o Luís", "São\u00a0Luís", "\ufeffSão Luís"],
)
def test_a_slip_joins_the_commonest_spelling_with_a_note(slip):
    learned = learn([slip, *["São Luís"] * 4, "Rio"])
    assert learned.columns.loc["x", "levels"] == ["Rio", "São Luís"]
    assert learned.notes == [f"Spellings were merged in column 'x': {slip!r} as 'São Luís'."]


def test_other_differences_are_kept():
    assert len(levels(["m²", "m2", "resume", "résumé", "a b", "ab"])) == 6


def test_blank_text_is_missing():
    assert learn(["a", "b", "", "  ", "\u00a0"]).columns.loc["x", "gaps"] == 3


def test_case_is_refused_once_a_second_spelling_holds_a_quarter():
    assert levels(["AA"] * 4 + ["Aa", "b"]) == ["AA", "b"]
    with pytest.raises(md.MixdistError, match=r"'AA', 'Aa'.*str\.lower\(\).*category"):
        levels(["AA"] * 3 + ["Aa", "b"])


def test_both_remedies_work():
    genotypes = pd.Series(["AA", "Aa", "aa", "b"])
    assert levels(genotypes.str.lower()) == ["aa", "b"]
    assert levels(genotypes.astype("category")) == ["AA", "Aa", "aa", "b"]


def test_the_remedy_is_casefold_where_lower_would_not_do():
    with pytest.raises(md.MixdistError, match=r"str\.casefold\(\)"):
        levels(["Straße", "STRASSE"])


def test_declared_levels_settle_the_case():
    assert levels(["AA", "Aa", "aa"], ordinal={"x": ["aa", "Aa", "AA"]}) == ["aa", "Aa", "AA"]
    found = md.dist(pd.DataFrame({"x": ["LOW", "low ", "High"]}), ordinal={"x": ["low", "high"]})
    assert (found.condensed > 0).tolist() == [False, True, True]


def test_a_spelling_that_fits_several_declared_levels_is_refused():
    with pytest.raises(md.MixdistError, match="'aA', outside its declared levels"):
        levels(["AA", "aA"], ordinal={"x": ["aa", "Aa", "AA"]})


def test_a_categorical_is_taken_exactly():
    labels = ["a", "a ", "A", ""]
    assert levels(pd.Categorical(labels, labels)) == labels


def test_counts_decide_the_commonest_spelling():
    assert levels(["yes", "Yes", "no"], freq_weights=[1, 9, 1]) == ["no", "Yes"]


def test_signs_are_shown_as_typed():
    labels = ["<18", "a & b", "50%", "$5-$9", "_other", "<script>"]
    summary = str(md.fit(pd.DataFrame({"x": labels}), k=6).summary())
    assert all(label in summary for label in labels)


def test_a_full_stop_and_full_width_letters_make_no_new_level():
    table = pd.DataFrame({"x": ["Male"] * 3 + ["Male.", "\uff2d\uff41\uff4c\uff45", "1", "1."]})
    assert list(md.learn(table).columns["levels"].item()) == ["1", "1.", "Male"]

"""Random small calls across all options: ``python -m tests.fuzzing START STOP``.

Each case follows from its number alone. A range of one case also prints its calls and tracebacks.
Nothing but MixdistError may be raised, and nothing but MixdistWarning warned of.
"""

import pickle
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter, defaultdict
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd

import mixdist as md

PACKAGE = Path(md.__file__).parent
ALGORITHMS, MEASURES = md.list_algorithms(), md.list_measures()
JUNK = [None, -1, 0, 1.5, True, np.nan, np.inf, 1e300, 10**30, "", "junk", [], [None], {}, {"a": 1}]
SHARES, POSITIVE = [0, 1e-320, 0.3, 1], [1e-320, 1e-9, 0.5, 3, 1e99]
# An option that is not listed here gets its default, or junk.
OPTIONS = {
    "ablation": [None, "I", "II"],
    "alpha": SHARES,
    "average": [True, False],
    "beta": [1.0000001, 1.5, 8, 1e99],
    "bins": [2, 3, 50, 10**9],
    "center": ["best", "mode"],
    "context": ["rr", "m"],
    "empty": ["refill", "keep"],
    "epsilon": POSITIVE,
    "gamma": ["huang", *POSITIVE],
    "init": ["k-means++", "random", "cao", "huang", "oriented"],
    "jdm.beta": SHARES,
    "linkage": ["single", "complete", "weighted", "ward", "centroid", "median"],
    "max_iter": [1, 2, 30],
    "max_rows": [1, 5, 100],
    "numeric": ["balanced", "range"],
    "pooling": SHARES,
    "rules": ["repaired", "printed"],
    "scale": [True, False],
    "scope": ["global", "cluster"],
    "search": [True, False],
    "sigma": SHARES,
    "smoothing": [0, *POSITIVE],
    "theta": [1.0000001, 1.5, 8, 1e99],
    "tolerance": POSITIVE,
    "Ts": POSITIVE,
    "Tv": POSITIVE,
    "update": ["batch", "online"],
}
PLOTS = {"clusters": [[0], [1, 0], 0], "criterion": ["silhouette", "objective"], "score": ["ari"]}
WORDS = ["a", "b", "c", "d", "e", "f"]
DAYS = pd.to_datetime(["1700-01-01", "1999-12-31", "2000-01-01", "2000-01-02", "2250-06-01"])
# The values of a column, and the dtypes that can hold them with some missing.
PLAIN = [
    (WORDS, [object, "str", "category", "string[pyarrow]"]),
    (WORDS, [pd.CategoricalDtype([*WORDS, "g"], ordered) for ordered in (True, True, False)]),
    ([1, 2, 3, 5, 8, 13], [float, "Int64", "UInt8", "int64[pyarrow]", "category", object]),
    ([True, False], ["boolean", object, "bool[pyarrow]"]),
    (np.linspace(-3, 4, 40) ** 3, [float, "float32", "Float64", "float16", "Sparse[float]"]),
]
SURVEY = [
    (["Never", "Rarely", "Often", "always", "Don't know", " "], [object, "category"]),
    (["a;b", "b", "b;c", "c; a", "a", "Refused"], [object, "str", "category"]),
    (["1,3", "2", "1,2,3", "3", "2,3"], [object]),
    (["Selected", None], [object, "category"]),
    ([1, None], [float, "Int64"]),
    ([1, 2, 3, 4, 5, 99], [float, "Int64", "category"]),
    (["1.5", "2", " ", "n/a", "?", "7"], [object]),
]
ODD = [
    (["<b>", "$x^{$", "a_b%", " ", "", "A", "a ", "\u65e5\u672c", "nan", "x" * 200], [object]),
    ([1, "1", 2.5, "b", True, (1, 2), b"x"], [object]),
    ([Decimal("1.5"), Decimal(2), Decimal("1e30")], [object]),
    ([date(1, 1, 1), date(2000, 1, 1), date(9999, 1, 1)], [object]),
    ([timedelta(0), timedelta(microseconds=1), timedelta(days=9999)], ["timedelta64[ns]", object]),
    (DAYS, ["datetime64[ns]", "datetime64[s]", "category"]),
    (DAYS.tz_localize("UTC"), [None]),
    (DAYS.to_period("M"), [None]),
    (pd.interval_range(0, 4), [None, "category"]),
    ([2**63 - 1, 2**63 - 2, -(2**63) + 1, 0], ["Int64"]),
    ([2**64 - 1, 2**64 - 2, 10**30], [object]),
    ([0, 1e-320, 2e-320, 1], [float]),
    ([0, 1e-280, 2e-280, 7e-280], [float]),
    ([1e300, -1e300, 0, 1, 1e299], [float]),
    ([1, 1 + 2e-16, 1 + 4e-16, 1e15], [float]),
    ([0.0, -0.0, 1.7e308, np.inf], [float]),
    ([1j, 2, [1], {"a": 1}], [object]),
]
WEIGHTS = {
    "weights": [[0, 1, 2], [0.1, 0.37, 25], [1, 1e-12], [1e-320, 3e-320], [1e300, 1, 0], [1e308]],
    "freq_weights": [[0, 1, 2], [1, 3], [True, False], [1, 1, 50], [1, 1, 1, 10**12]],
}


class Case:
    """One table, one call on it, and a few calls on the result."""

    def __init__(self, number, folder, verbose=False):
        self.rng, self.folder, self.verbose = np.random.default_rng(number), folder, verbose
        self.counts, self.failures = Counter(), []

    def chance(self, share):
        return self.rng.random() < share

    def pick(self, choices):
        return choices[self.rng.integers(len(choices))]

    def valid(self, *choices):
        """One of the choices, but now and then junk."""
        return self.pick(JUNK if self.chance(0.01) else choices)

    def draw(self, values, rows):
        return [values[place] for place in self.rng.integers(len(values), size=rows)]

    def fail(self, cause, detail, stack=()):
        ours = [frame for frame in stack if Path(frame.filename).is_relative_to(PACKAGE)]
        if ours:
            cause += f" at {Path(ours[-1].filename).relative_to(PACKAGE)}:{ours[-1].lineno}"
        self.failures.append((cause, str(detail)[:150]))
        if self.verbose:
            print(*traceback.format_list(ours or stack), cause, detail)

    def call(self, function, *arguments, may_refuse=True, **keywords):
        """The function's result, or None if it refused or failed."""

        def warned(message, category, *_):
            self.fail(category.__name__, message, traceback.extract_stack())

        if self.verbose:
            print(">>>", function.__name__, *arguments, keywords)
        self.counts["calls"] += 1
        with warnings.catch_warnings():
            # Noted and not raised, since the package turns some exceptions into refusals.
            warnings.simplefilter("always")
            warnings.simplefilter("ignore", md.MixdistWarning)
            warnings.showwarning = warned
            try:
                return function(*arguments, **keywords)
            except md.MixdistError as error:
                self.counts["refused"] += 1
                if not may_refuse or "damaged" in str(error):
                    self.fail("Refused", error, traceback.extract_tb(error.__traceback__))
                elif self.verbose:
                    print("Refused:", error)
            except Exception as error:
                self.fail(type(error).__name__, error, traceback.extract_tb(error.__traceback__))
        return None

    def column(self, rows):
        values, dtypes = self.pick(self.pick([ODD, SURVEY] + [PLAIN] * 8))
        if self.chance(0.3):
            values = self.draw(values, self.rng.integers(2, 6))
        gaps = self.rng.random(rows) < self.pick([0] * 14 + [0.1] * 5 + [0.6, 1])
        cells = [
            None if gap else cell for cell, gap in zip(self.draw(values, rows), gaps, strict=True)
        ]
        return pd.Series(cells, dtype=self.pick(dtypes))

    def table(self):
        rows = self.rng.integers(1, 6) if self.chance(0.08) else self.rng.integers(6, 41)
        names = self.pick([WORDS] * 6 + [range(6), ["cluster", "size", "$a_{", 0, ("t", 1), ""]])
        width = self.pick([1, 2, 2, 3, 3, 3, 4, 4, 5, 6])
        table = pd.DataFrame({n: self.column(rows) for n in range(width)})
        table.columns = pd.Index(list(names)[:width], tupleize_cols=False)
        if self.chance(0.03):
            table = table.join(pd.get_dummies(self.draw(WORDS[:3], rows), prefix="set"))
        labels = [f"row {n}" for n in range(rows)]
        indexes = [labels, [7] * rows, pd.CategoricalIndex(labels), pd.RangeIndex(rows)[::-1]]
        indexes += [pd.MultiIndex.from_arrays([labels, range(rows)])]
        indexes += [pd.date_range("2000", periods=rows), self.draw([None, 1.5, "x"], rows)]
        return table.set_axis(self.pick(indexes)) if self.chance(0.3) else table

    def weights(self, rows):
        found = {}
        for name, choices in WEIGHTS.items():
            if self.chance(0.17):
                values = self.pick(choices) + [self.pick([np.nan, -1, 0.5])] * self.chance(0.05)
                found[name] = self.valid(np.array(self.draw(values, rows)))
        return found

    def keywords(self, table):
        names, found = list(table), self.weights(len(table))
        if self.chance(0.4):
            found["missing"] = self.valid("skip", "raise", *["level", "drop"] * 4)
        if self.chance(0.15):
            weights = [0, 0.5, 2, 1e-50, 1e50] * 3 + [0] * 5 + [1e-320, 1e300]
            given = {name: self.valid(*weights) for name in self.draw(names, self.pick([1, 1, 4]))}
            found["column_weights"] = self.valid(given)
        if self.chance(0.15):
            kind, name = self.pick(["nominal", "ordinal"] * 3 + ["numeric"]), self.pick(names)
            levels = [*{repr(cell): cell for cell in table[name].dropna()}.values(), "absent"]
            found[kind] = self.valid(*[{name: levels}] * 3 * (kind == "ordinal"), [name])
        if self.chance(0.06 if "b" in names else 0.005):
            found["formula"] = self.valid("~ .", "~ . - a", "a ~ .", "~ nominal(a) + b")
        if self.chance(0.1):
            codes = self.pick([[99], [1, "a"], [0, 1e300, "2000-01-01", True], ["?", 10**30]])
            found["missing_values"] = self.valid(codes, {self.pick(names): codes})
        if self.chance(0.05):
            found["multi"] = self.valid([self.pick(names)], {self.pick(names): self.pick(";,(a")})
        if self.chance(0.05):
            found["n_jobs"] = self.valid(1, 2, -1)
        return found

    def method(self, configure, listed, table, k=2, name=None):
        name = name or self.pick(listed.index)
        options = {}
        for option, default in listed.loc[name, "options"].items():
            if self.chance(0.25):
                choices = OPTIONS.get(f"{name}.{option}") or OPTIONS.get(option, [default])
                if option == "init" and isinstance(k, int) and self.chance(0.4):
                    choices = [table.head(min(int(k), 99))]
                elif option == "asymmetric":
                    choices = [[self.pick(list(table))], {self.pick(list(table)): "a"}]
                options[option] = self.pick(JUNK if self.chance(0.08) else choices)
        return configure(name, **options)

    def measure(self, table):
        return self.valid(self.method(md.measure, MEASURES, table))

    def k(self):
        return self.valid(*[1, 2, 2, 2, 2, 3, 3, 4] * 3, 7, 15, [1, 2], [2, 3], range(1, 5), None)

    def fit_keywords(self, table):
        found = {"k": self.k(), "n_init": self.valid(1, 1, 2), "seed": self.valid(0, 1, 2**70)}
        takes_measure = True
        if self.chance(0.85):
            found["algorithm"] = self.method(md.algorithm, ALGORITHMS, table, found["k"])
            takes_measure = found["algorithm"].definition.measure
        if self.chance(0.5 if takes_measure else 0.01):
            found["measure"] = self.measure(table)
        return found

    def classes(self, table):
        values = self.pick([[1, 2, 3], [1, 2, 3, 4, None], ["x", "y"], [0]])
        return self.valid(pd.Series(self.draw(values, len(table)), table.index))

    def new(self, table):
        """Rows to predict: some of the fitted ones, perhaps with one column changed."""
        rows = table.iloc[self.rng.integers(len(table), size=self.pick([0, 1, 2, 9, 9]))].copy()
        if self.chance(0.3):
            place = self.rng.integers(rows.shape[1])
            extreme = pd.Series(self.draw([1e300, -1.7e308, 1e-320, np.nan], len(rows)))
            rows.isetitem(place, self.pick([self.column(len(rows)), extreme]).array)
        return self.valid(rows, rows, rows.iloc[:, ::-1], rows.iloc[0] if len(rows) else rows)

    def follow(self, result, table):
        """Use a few of the result's public attributes, whichever it has."""
        name, runs = self.valid(*table), {"runs": self.valid(1)}
        kinds = ["profile", "silhouette", "k", "map", "levels", "spacing", "dendrogram", "layers"]
        kinds += ["items"]
        options = ["column", "columns", "clusters", "criterion"]
        if isinstance(result, md.Comparison):
            kinds, options, runs = ["scores", "agreement", "correlation"], ["score"], {}
        elif isinstance(result, md.LearnedMeasure):
            kinds, options = ["levels", "spacing"], options[:2]
        given = {
            "augment": lambda: self.pick([[], [self.new(table)]]),
            "evidence": lambda: [self.pick([table, self.new(table)])],
            "explain": lambda: [table.iloc[[0]], self.valid(table.iloc[[-1]], table.iloc[-1])],
            "levels": lambda: [name],
            "margins": lambda: self.pick([[], [self.new(table)]]),
            "neighbors": lambda: [self.new(table), table, self.valid(1, 3)],
            "pairwise": lambda: [self.new(table), self.pick([None, table])],
            "plot": lambda: [self.valid(*kinds)],
            "predict": lambda: [self.new(table)],
            "predict_proba": lambda: self.pick([[], [self.new(table)]]),
            "profile": lambda: [self.pick([None, name, self.column(len(table)).to_numpy()])],
            "report": lambda: [self.folder / "report.html"],
            "save": lambda: [self.folder / "result.mixdist"],
            "score": lambda: [self.classes(table)],
            "transform": lambda: [self.new(table)],
        }
        resampling = {"stability": 0.3, "prediction_strength": 0.3, "diagnostics": 0.2}
        rarely = resampling | {"plot": 0.2, "report": 0.03}
        names = [name for name in dir(result) if not name.startswith("_")]
        names += ["predict", "summary"] * 2 if "predict" in names else []
        for attribute in self.draw(names, 4):
            if not self.chance(rarely.get(attribute, 1)):
                continue
            found = self.call(getattr, result, attribute)
            if callable(found):
                keywords = runs if attribute in (*resampling, "report") else {}
                if attribute == "plot" and self.chance(0.4):
                    keywords = {
                        (option := self.pick(options)): self.valid(*PLOTS.get(option, [name]))
                    }
                elif attribute == "evidence":
                    keywords = self.weights(len(table))
                found = self.call(found, *given.get(attribute, list)(), **keywords)
            self.use(attribute, found, table)

    def use(self, attribute, found, table):
        if attribute == "plot":
            import matplotlib.pyplot as plt

            if found:
                self.call(found.figure.canvas.draw)
            plt.close("all")
        elif found is None:
            return
        elif attribute == "summary":
            for form in (found.as_text, found.as_html, found.as_latex):
                self.call(form, may_refuse=False)
        elif attribute == "save" and (loaded := self.call(md.load, found, may_refuse=False)):
            self.follow(loaded, table)
        elif attribute == "details" and "tree" in found:
            self.call(found["tree"].cut, self.valid(1, 2, 5))
        elif attribute == "results":
            self.follow(self.pick(list(found.values())), table)
        elif attribute == "learned":
            self.follow(found, table)
        elif hasattr(found, "dask"):
            self.call(found.compute)

    def check_fit(self, result, keywords):
        options = getattr(keywords.get("algorithm"), "options", {})
        asked, sizes = keywords["k"], self.call(getattr, result, "sizes", may_refuse=False)
        if asked is not None and result.k not in np.ravel(asked):
            self.fail("Another k", f"{result.k} for {asked}")
        if np.isnan(result.objective):
            self.fail(f"NaN objective of {result.algorithm}", result.measure)
        labels = self.call(getattr, result, "labels", may_refuse=False)
        if hasattr(labels, "dask"):
            labels = self.call(labels.compute, may_refuse=False)
        if sizes is None or labels is None or options.get("empty") == "keep":
            return
        if not (sizes > 0).sum() == labels.nunique() == result.k:
            self.fail(f"Empty cluster of {result.algorithm}", sizes.tolist())

    def fit(self, table, keywords):
        keywords |= self.fit_keywords(table)
        if self.chance(0.15):
            keywords["truth"] = self.classes(table)
        if result := self.call(md.fit, table, **keywords):
            self.check_fit(result, keywords)
        return result

    def dask(self, table, keywords):
        import dask
        import dask.dataframe as dd

        table = table.reset_index(drop=True)
        for name in WEIGHTS:
            if isinstance(keywords.get(name), np.ndarray):
                table[name], keywords[name] = keywords[name], name
        with dask.config.set({"scheduler": "sync", "dataframe.convert-string": self.chance(0.5)}):
            try:
                parts = dd.from_pandas(table, npartitions=self.pick([1, 2, 3]))
                parts.compute()
            except Exception:  # Dask itself cannot hold every dtype
                return self.fit(table, keywords)
            if self.chance(0.2):
                return self.learn(parts, keywords)
            keywords |= self.fit_keywords(table)
            if result := self.call(md.fit, parts, **keywords):
                self.check_fit(result, keywords)
                self.use("predict", self.call(result.predict, parts), table)
                self.follow(result, table)
        return result and True

    def learn(self, table, keywords):
        return self.call(md.learn, table, measure=self.measure(table), **keywords)

    def dist(self, table, keywords):
        found = self.call(md.dist, table, measure=self.measure(table), **keywords)
        if found and self.chance(0.2):
            self.call(md.label_order_consistency, found, self.classes(table))
        return found

    def consistency(self, table, keywords):
        keywords |= {"measure": self.measure(table), "detail": self.valid(True, False)}
        truth = self.valid(self.rng.integers(4, size=len(table)))
        found = self.call(md.label_order_consistency, table, truth=truth, **keywords)
        return found is not None or None

    def compare(self, table, keywords):
        keywords |= {
            "k": self.valid(1, 2, 2, 3, [2, 3]),
            "measures": self.valid([self.measure(table) for _ in range(self.pick([1, 2]))]),
            "algorithms": self.valid(None, [self.method(md.algorithm, ALGORITHMS, table)]),
            "truth": self.pick([None, self.classes(table)]),
        }
        return self.call(md.compare, table, runs=self.valid(1, 2), n_init=1, **keywords)

    def estimator(self, table, keywords):
        from mixdist.estimators import Clusterer, Embedder

        # scikit-learn has errors of its own for names of mixed types, and for what is no table.
        names = dict(zip(table, WORDS, strict=False))
        if not all(name == word for name, word in names.items()):
            table, keywords = table.set_axis(list(names.values()), axis=1), {}
        weights = [keywords.pop(name, None) for name in WEIGHTS][self.pick([0, 1])]
        if self.chance(0.6):
            given = self.fit_keywords(table)
            model = Clusterer(given.pop("k"), random_state=given.pop("seed"), **given, **keywords)
        else:
            model = Embedder(self.measure(table), **keywords)
        if self.call(model.fit, table, sample_weight=weights) is None:
            return None
        if pickled := self.call(pickle.dumps, model, may_refuse=False):
            model = pickle.loads(pickled)
        for name in ("predict", "score", "transform"):
            if hasattr(model, name):
                self.call(getattr(model, name), table)
        return True

    def run(self):
        shares = {self.fit: 62, self.learn: 13, self.dist: 10, self.consistency: 5}
        shares |= {self.estimator: 5, self.compare: 3, self.dask: 2}
        start = self.pick([each for each, share in shares.items() for _ in range(share)])
        table = self.table()
        result = start(table, self.keywords(table))
        self.counts["cases"] += 1
        self.counts["cases with a result"] += result is not None
        if result is not None and result is not True:
            self.call(repr, result, may_refuse=False)
            self.follow(result, table)


def run(start, stop):
    """The counts of cases and calls, and for each cause of failure its cases and their messages."""
    counts, failures = Counter(), defaultdict(dict)
    with tempfile.TemporaryDirectory() as folder:
        for number in range(start, stop):
            case = Case(number, Path(folder), verbose=stop == start + 1)
            try:
                case.run()
            except Exception as error:
                error.add_note(f"The fuzzer itself failed in case {number}.")
                raise
            counts += case.counts
            for cause, message in case.failures:
                failures[cause].setdefault(number, message)
    return counts, dict(failures)


def main(start, stop):
    began = time.process_time()
    counts, failures = run(start, stop)
    for cause, cases in sorted(failures.items(), key=lambda each: -len(each[1])):
        print(f"{cause}: {len(cases)} cases, {list(cases)[:4]}\n    {next(iter(cases.values()))}")
    print(", ".join(f"{count:,} {name}" for name, count in counts.most_common()), end="; ")
    print(f"{len(failures)} causes of failure; {time.process_time() - began:.0f} s of CPU time")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))

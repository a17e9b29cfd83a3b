"""Recognize columns that describe the record and not the case: identifiers and survey metadata."""

import re
from collections.abc import Callable, Hashable, Sequence

import numpy as np

from mixdist.arrays import Floats
from mixdist.limits import MIN_ROWS_TO_JUDGE
from mixdist.table.labels import Factor
from mixdist.table.recognizers.codes import is_whole
from mixdist.table.schema import Column

# These are rules of thumb. Lowering one catches more faulty columns, and more sound ones too.
_NEARLY_ALL = 0.9  # below 1, since names repeat now and then, and rows are entered twice
_MANY_LABELS = 30  # more than any list of answers that a small sample would exhaust
_MANY_PERSONS = 10  # fewer may be the codes of groups

_LABELS_TO_READ = 2000  # bounds the time spent on matching patterns

_PERSONS = "patient|participant|respondent|subject"
_PERSON_ID = re.compile(
    rf"(?i)({_PERSONS}|case|client|customer|employee|household|member|person|record|resp|response"
    rf"|row|student|user|hh|p)?[\W_]?id|({_PERSONS})[\W_]?(no|nr|num|number)"
)
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|seqn)$|^id[\W_]|^unnamed: \d+$)|[a-z](Id|ID)$")
_INDEX_NAME = re.compile(r"(?i)(^|[\W_])(index|key)$")
_EMAIL = re.compile(r"\w@[\w.-]+\.[a-zA-Z]{2}")

# Qualtrics, SurveyMonkey and Microsoft Forms: names that mark an export, and all its fields.
_PLATFORMS = {
    (
        "ResponseId",
        "ResponseID",
        "RecordedDate",
    ): "responseid recordeddate startdate enddate status "
    "ipaddress progress durationinseconds finished recipientlastname recipientfirstname "
    "recipientemail externalreference locationlatitude locationlongitude distributionchannel "
    "userlanguage",
    ("Respondent ID", "Collector ID", "CollectorID", "collector_id"): "respondentid collectorid "
    "startdate enddate datecreated datemodified ipaddress emailaddress firstname lastname "
    "customdata1 custom1",
    ("Completion time",): "id starttime completiontime email name lastmodifiedtime",
}

# On Dask, counts a whole column's distinct values when only a truncated extract is in memory.
CountDistinct = Callable[[], int] | None


def is_text_identifier(factor: Factor, name: Hashable, count_distinct: CountDistinct) -> bool:
    """Whether the labels name persons or things: they seldom repeat, or are e-mail addresses."""
    observed = [
        (str(label).strip(), count)
        for label, count in zip(factor.labels, factor.counts, strict=False)
        if count and str(label).strip()
    ]
    read = observed[:_LABELS_TO_READ]
    if sum("@" in label and bool(_EMAIL.search(label)) for label, _ in read) > len(read) / 2:
        return True
    rows = sum(count for _, count in observed)
    if rows < MIN_ROWS_TO_JUDGE:
        return False
    n_labels = count_distinct() if count_distinct else len(observed)
    if is_person_id(name, n_labels):
        return True
    if n_labels < _MANY_LABELS:
        return bool(n_labels >= _NEARLY_ALL * rows)
    # One label may be a placeholder, such as "n/a". An extract's last stands for all that were cut.
    placeholder = max(count for _, count in (observed[:-1] if count_distinct else observed))
    return bool(n_labels > rows / 2 or n_labels - 1 >= _NEARLY_ALL * (rows - placeholder))


def is_person_id(name: Hashable, n_distinct: float) -> bool:
    """Whether a column is named as the identifier of persons, which repeats in long data."""
    return n_distinct >= _MANY_PERSONS and bool(_PERSON_ID.fullmatch(str(name).strip()))


def is_number_identifier(
    column: Column, values: Floats, rows: float, count_distinct: CountDistinct
) -> bool:
    """Whether `rows` observed values are whole numbers that count the rows or the persons."""
    name, span = str(column.name).strip(), column.high - column.low + 1
    is_run = column.low in (0, 1) and _NEARLY_ALL * rows <= span <= rows
    name = f"{name} id" if re.fullmatch(_PERSONS, name.casefold()) else name
    is_id = _ID_NAME.search(name) or _PERSON_ID.fullmatch(name)
    if not (is_run or is_id or _INDEX_NAME.search(name)) or rows < MIN_ROWS_TO_JUDGE:
        return False
    if column.unit.sort != "numbers" or not is_whole(values):
        return False
    n_distinct = count_distinct() if count_distinct else _count_distinct(values)
    if is_id:
        return is_person_id(name, n_distinct) or bool(n_distinct >= _NEARLY_ALL * rows)
    return bool(n_distinct == rows or (is_run and n_distinct == span))


def _count_distinct(values: Floats) -> int:
    return int(np.count_nonzero(np.diff(np.sort(values)) > 0)) + 1


def metadata_columns(names: Sequence[Hashable]) -> set[Hashable]:
    """The columns that a survey platform adds to its export, such as the time of the response."""
    keys = {name: re.sub(r"[\W_]", "", str(name)).casefold() for name in names}
    for marks, fields in _PLATFORMS.items():
        found = {name for name in names if keys[name] in fields.split()}
        if len(found) > 2 and not found.isdisjoint(marks):
            return found
    # Google Forms has one such column, and names the others by their questions.
    are_questions = sum(" " in str(name) for name in names) >= len(names) / 2
    return {"Timestamp"} if "Timestamp" in keys and are_questions else set()

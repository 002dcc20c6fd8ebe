"""A reconstitution and its truth, in the form that `evaluate` reads."""

from pathlib import Path
from typing import Any

import pandas as pd

from grouplink.errors import InputError
from grouplink.evaluation.alignment import Aligned
from grouplink.evaluation.persons import link_scores
from grouplink.files.read import read_table
from grouplink.files.text import as_text, find_column
from grouplink.records.prepare import record_ids

_KEY = ["register", "record_id", "role"]
_LINKED = ("child", "mother", "father", "groom", "deceased")
_REGISTERS = ("births", "marriages", "deaths")


def truth_table(truth: Any) -> Any:
    """From a folder or a dict of registers, a row for each `<role>_id`. Any other truth stays as it is."""
    if isinstance(truth, Path | str) and Path(truth).is_dir():
        files = {name: path for name in _REGISTERS for path in sorted(Path(truth).glob(f"{name}.*"))}
        if not files:
            raise InputError(f"the folder {truth} has no births.csv, marriages.csv or deaths.csv")
        truth = {name: read_table(path) for name, path in files.items()}
        if not any(map(_has_truth, truth.values())):
            raise InputError("the registers have no truth: it goes in columns such as child_id and groom_id")
    if not isinstance(truth, dict) or not any(map(_has_truth, truth.values())):
        return truth
    rows = []
    for register, frame in truth.items():
        ids = record_ids(frame := as_text(frame)).array
        for header in frame.columns[frame.columns.str.endswith("_id")].drop("record_id", errors="ignore"):
            labels = {
                "register": register,
                "record_id": ids,
                "role": header[:-3],
                "person_id": frame[header].array,
            }
            rows.append(pd.DataFrame(labels).astype("string[pyarrow]"))
    table = pd.concat(rows, ignore_index=True)
    return table[table["person_id"] != ""]


def _has_truth(register: Any) -> bool:
    return any(f"{role}_id" in getattr(register, "columns", ()) for role in _LINKED)


def result_table(predicted: Any) -> Any:
    """The mentions of a reconstitution or of its folder. Any other prediction stays as it is."""
    if isinstance(predicted, Path | str):
        return Path(predicted, "mentions.csv") if Path(predicted).is_dir() else predicted
    return predicted.mentions if hasattr(predicted, "outcome") else predicted


def by_mention(tables: list[pd.DataFrame]) -> list[pd.DataFrame]:
    """Give each table of mentions ids such as births:12:child. The truth is the first."""
    named = [_named(table) if all(find_column(table, key) for key in _KEY) else table for table in tables]
    if named[0] is not tables[0] and named[1] is not tables[1]:
        # Someone whose name is lost, or a godparent, has a label but is no mention.
        listed = named[0]["record_id"].isin(named[1]["record_id"])
        named[0] = named[0][listed] if listed.mean() > 0.5 else named[0]
    return named


def _named(table: pd.DataFrame) -> pd.DataFrame:
    register, record, role = (table[find_column(table, key)] for key in _KEY)
    return table.drop(columns=[register.name, role.name]).assign(
        **{record.name: register + ":" + record + ":" + role}
    )


def scores_by_link(aligned: Aligned, always: bool = False) -> pd.DataFrame | None:
    """Precision and recall by prediction and kind of link, if the records are mentions."""
    if not (always or str(aligned.ids[0]).startswith(tuple(f"{name}:" for name in _REGISTERS))):
        return None
    ids = aligned.ids.to_series(index=range(len(aligned.ids))).astype("string[pyarrow]")
    patterns = (":.*", "^[^:]*:|:[^:]*$", ".*:")
    mentions = pd.DataFrame(
        {key: ids.str.replace(cut, "", regex=True) for key, cut in zip(_KEY, patterns, strict=True)}
    )
    if not (always or mentions["role"].isin(_LINKED).any()):
        return None
    scores = (link_scores(mentions, aligned.truth, labels) for labels in aligned.predictions.values())
    return pd.concat(scores, keys=aligned.predictions, names=["prediction"])

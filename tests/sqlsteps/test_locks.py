"""Choosing a threshold, storing it, and proving that the report was held out."""

import json

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

import duckeval
from support import ROOT, assert_has, assert_same, column, macro, python

SCORES = {"actual": "y", "score": "p"}


def rows(seed, count=400, decimals=2):
    random = np.random.default_rng(seed)
    y = (random.random(count) < 0.3).astype(int)
    return pd.DataFrame({
        "id": np.arange(count) + seed * count,
        "y": y,
        "p": np.round(1 / (1 + np.exp(-random.normal(2 * y - 1))), decimals),
        "w": random.uniform(0.2, 3, count),
        "day": random.integers(0, 8, count),
        "region": random.choice(["north", "south"], count),
    })  # fmt: skip


def brute_force(frame, objective="f1", weight=None, thresholds=None, per=None, confidence=None, **given):
    """The best of every threshold, each counted from scratch."""
    w, best = frame[weight] if weight else pd.Series(1.0, frame.index), None
    for threshold in sorted(thresholds or {*frame.p, *[np.inf] * (objective == "cost")}):
        flagged = frame.p >= threshold
        tn, fp, fn, tp = np.bincount(2 * frame.y + flagged, w, minlength=4)
        recall, precision = tp / (tp + fn), tp / (tp + fp or 1)
        if confidence:
            sure = [proportion_confint(tp, n, 1 - confidence, "wilson")[0] if n else 0 for n in (tp + fn, tp + fp)]
        else:
            sure = [recall, precision]
        if (
            sure[0] >= given.get("min_recall", 0)
            and sure[1] >= given.get("min_precision", 0)
            and fp / (fp + tn) <= given.get("max_fpr", 1)
            and (tp + fp) / w.sum() <= given.get("max_flagged_rate", 1 + 1e-9)
            and ((w * flagged).groupby(frame[per]).sum().max() if per else tp + fp) <= given.get("max_flagged", np.inf)
        ):
            beta = given.get("beta", 1) ** 2
            value = {
                "youden": recall - fp / (fp + tn),
                "mcc": metrics.matthews_corrcoef(frame.y, flagged, sample_weight=w) if objective == "mcc" else 0,
                "cost": -np.dot([tp, fp, fn, tn], [given.get(f"cost_{cell}", 0) for cell in ("tp", "fp", "fn", "tn")]),
                "recall": recall,
                "precision": precision,
            }.get(objective, (1 + beta) * tp / ((1 + beta) * tp + beta * fn + fp))
            if best is None or value >= best["objective_value"] - 1e-12:
                best = {"threshold": threshold, "objective_value": value, "tp": tp, "fp": fp, "tn": tn}
    return best | {"objective_value": best["objective_value"] * (-1 if objective == "cost" else 1)}


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"objective": "f_beta", "beta": 3},
        {"objective": "youden", "weight": "w"},
        {"objective": "mcc"},
        {"objective": "cost", "cost_fp": 1, "cost_fn": 5, "cost_tp": -1, "cost_tn": 0.1},
        {"objective": "cost", "cost_fp": 1, "cost_fn": 0},
        {"objective": "recall", "min_precision": 0.8},
        {"objective": "recall", "max_fpr": 0.05, "weight": "w"},
        {"objective": "precision", "min_recall": 0.9},
        {"objective": "precision", "min_recall": 0.9, "confidence": 0.95},
        {"objective": "recall", "min_precision": 0.7, "confidence": 0.9},
        {"max_flagged_rate": 0.1},
        {"max_flagged": 30},
        {"objective": "recall", "max_flagged": 10, "per": "day"},
        {"objective": "recall", "max_flagged": 10, "per": "day", "weight": "w"},
        {"min_recall": 0.9, "min_precision": 0.25, "max_flagged": 40, "per": "day"},
        {"thresholds": [0.1, 0.35, 0.5, 0.8, 2], "max_flagged": 12, "per": "day"},
        {"thresholds": [0.1, 0.35, 0.5, 0.8], "min_recall": 0.85, "weight": "w"},
    ],
    ids=str,
)
def test_the_threshold_is_the_best_of_all(run, arguments):
    frame = rows(1, decimals=2)
    [lock] = run("tune_threshold", frame, **SCORES, **arguments)
    expected = brute_force(frame, **arguments)
    assert lock["threshold"] == expected.pop("threshold")
    assert_has(lock, **expected)


@pytest.mark.parametrize(
    ("budget", "threshold", "flagged"),
    [
        ({"max_flagged": 4}, 0.7, 4),
        ({"max_flagged": 3}, 0.9, 1),
        ({"max_flagged": 4, "weight": "w"}, 0.9, 1),
        ({"max_flagged_rate": 0.5}, 0.7, 4),
        ({"max_flagged": 2, "per": "day"}, 0.9, 1),
        ({"max_flagged": 3, "per": "day", "by": ["region"]}, 0.6, 5),
        ({"max_flagged": 2, "per": "day", "thresholds": [0.75, 0.85]}, 0.85, 1),
    ],
    ids=str,
)
def test_rows_that_await_their_label_use_the_budget(run, budget, threshold, flagged):
    """Day 1 has a positive at .9 and, unlabelled, two rows at .8. Day 2 has positives at .7 and .6."""
    frame = {
        "y": [1, None, None, 1, 1, 0, 0, None],
        "p": [0.9, 0.8, 0.8, 0.7, 0.6, 0.2, 0.1, 0.1],
        "day": [1, 1, 1, 2, 2, 2, 1, 2],
        "w": [1, 1, 2, 1, 1, 1, 1, 1],
        "region": ["north"] * 8,
    }
    [lock] = run("tune_threshold", frame, **SCORES, objective="recall", missing="drop", **budget)
    assert_has(lock, threshold=threshold, flagged=flagged, dropped=3)


def test_a_report_counts_flagged_rows_that_await_their_label(run):
    lock = duckeval.tune_threshold({"y": [1, 0], "p": [0.5, 0.1]}, **SCORES)
    frame = {
        "y": [1, None, None, None, 0, 1, None, 1],
        "p": [0.9, 0.5, 0.4, None, 0.6, 0.2, 0.7, None],
        "day": [1, 1, 1, 1, 2, 2, 3, 4],
    }
    found = run("locked_report", frame, **SCORES, lock=lock, by=["day"], missing="drop")
    assert column(found, "flagged") == [2, 1, 1, None]
    assert column(found, "flagged_rate") == [2 / 3, 1 / 2, 1, None]
    assert (column(found, "tp"), column(found, "dropped")) == ([1, 0, None, None], [3, 0, 1, 1])


def test_distinct_scores_in_slices():
    frame = rows(2, 300, decimals=12)
    locks = macro("tune_threshold", frame, **SCORES, by=["region"], max_flagged=5, per="day")
    expected = [brute_force(part, max_flagged=5, per="day")["threshold"] for _, part in frame.groupby("region")]
    assert column(locks, "threshold") == expected


def test_importance_weights_cannot_buy_confidence():
    frame, asked = rows(1), {"objective": "precision", "min_recall": 0.9, "confidence": 0.95, "weight": "w"}

    def threshold(scale, kind):
        return duckeval.tune_threshold(frame.assign(w=frame.w * scale), **SCORES, **asked, weight_kind=kind)[
            "threshold"
        ]

    assert threshold(100, "importance") == threshold(1, "importance") < threshold(100, "count")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"min_recall": 1, "min_precision": 0.9}, r"no threshold that catches a positive meets .* nearest is 0\.5, which flags 4 rows, for recall 1\.0, precision 0\.5"),
        ({"where": "y = 1"}, "there are no negatives, and both classes"),
        ({"by": "y"}, r"there are no (positives|negatives) for \{y=\d\}"),
        ({"per": "y"}, "per needs max_flagged too"),
        ({"cost_fp": 1, "cost_fn": 2}, "the objective cost go together"),
        ({"objective": "cost", "cost_fp": -1, "cost_fn": 2}, "Check the signs"),
        ({"objective": "f_beta"}, "beta and the objective"),
        ({"confidence": 0.9}, "confidence applies to"),
        ({"confidence": 0.9, "min_recall": 0.1, "weight": "p"}, "needs weight_kind"),
        ({"min_recall": 90}, "min_recall must be a number from 0 to 1"),
    ],
)  # fmt: skip
def test_what_tuning_refuses(arguments, message):
    with pytest.raises(duckeval.InputError, match=message):
        duckeval.tune_threshold({"y": [1, 1, 0, 0, 0], "p": [0.9, 0.5, 0.5, 0.5, 0.1]}, **SCORES, **arguments)


def test_the_report_is_binary_metrics_at_each_slices_threshold(run):
    tuning, test = rows(1), rows(2)
    lock = duckeval.tune_threshold(tuning, **SCORES, id="id", by="region")
    found = run("locked_report", test, **SCORES, lock=lock, tuned_on=tuning, id="id", by=["day", "region"], weight="w")
    thresholds = dict(zip(lock["region"], lock["threshold"], strict=True))
    assert len(set(thresholds.values())) == 2
    for row, (_, part) in zip(found, test.groupby(["day", "region"]), strict=True):
        flagged = part.p >= thresholds[row["region"]]
        assert row["test_used_for_selection"] is False
        assert_has(
            row,
            threshold=thresholds[row["region"]],
            f1=metrics.f1_score(part.y, flagged, sample_weight=part.w),
            roc_auc=metrics.roc_auc_score(part.y, part.p, sample_weight=part.w),
        )


@pytest.mark.parametrize("kind", [pa.float64(), pa.float32()], ids=str)
@pytest.mark.parametrize("store", ["lock.parquet", "lock.json", "lock.csv", "table"])
def test_a_reloaded_lock_flags_the_same_rows(tmp_path, store, kind):
    frame = rows(1, decimals=17).assign(
        region=lambda f: np.where(f.day < 4, "=north", None), y=lambda f: np.where(f.y, "+", "-")
    )
    table = pa.table(frame)
    table = table.set_column(2, "p", table["p"].cast(kind))
    lock, connection = duckeval.tune_threshold(table, **SCORES, positive="+", by="region"), duckdb.connect()
    if store == "table":
        connection.from_arrow(lock.to_arrow()).create("table")
    else:
        lock.save(store := tmp_path / store)
    twice = pa.concat_tables([table, table])  # the same scores, but not the same rows
    report = duckeval.locked_report(twice, **SCORES, positive="+", lock=store, by="region", connection=connection)
    assert report["threshold"] == lock["threshold"]
    assert (report["tp"], report["fp"]) == ([2 * n for n in lock["tp"]], [2 * n for n in lock["fp"]])
    assert report["test_used_for_selection"] == [None, None]


def test_flagging_nothing_survives_json(tmp_path):
    duckeval.tune_threshold(rows(1), **SCORES, objective="cost", cost_fp=1, cost_fn=0).save(tmp_path / "lock.json")
    assert_has(duckeval.locked_report(rows(2), **SCORES, lock=tmp_path / "lock.json").row(), tp=0, fp=0)


def test_ids_keep_a_lock_whole_through_a_corrected_label_and_another_format(tmp_path):
    tuning = rows(1)
    lock = duckeval.tune_threshold(tuning, **SCORES, id="id")
    tuning.assign(y=1 - tuning.y, id=tuning.id.astype(float)).sample(frac=1, random_state=0).to_csv(tmp_path / "t.csv")
    report = duckeval.locked_report(rows(2), **SCORES, lock=lock, tuned_on=tmp_path / "t.csv", id="id")
    assert report["test_used_for_selection"] == [False]


TUNING, TEST = rows(1), rows(2)
LEAKY = pd.concat([TEST, TUNING[:3]])


@pytest.mark.parametrize(
    ("tuned_with", "test", "arguments", "message"),
    [
        ({"id": "id"}, LEAKY, {"tuned_on": TUNING, "id": "id"}, "3 of the rows to judge are also in tuned_on, such as id 400"),
        ({"id": "id"}, LEAKY.assign(id=LEAKY.id.map("{:06}".format)), {"tuned_on": TUNING, "id": "id"}, "3 of the rows"),
        ({"id": "id"}, TEST.assign(id=TEST.id.where(TEST.index > 1)), {"tuned_on": TUNING, "id": "id"}, "2 rows have no id"),
        ({}, TUNING[::-1], {}, "the very rows"),
        ({"id": "id"}, TUNING.assign(id=-TUNING.id), {"tuned_on": TUNING, "id": "id"}, "the very rows"),
        ({}, TUNING, {"tuned_on": TUNING}, "the very rows"),
        ({"id": "id"}, TUNING, {}, "the very rows"),
        ({"id": "id"}, TUNING.assign(y=1 - TUNING.y), {"id": "id"}, "the very rows"),
        ({}, TUNING, {"by": ["day"]}, "the very rows"),
        ({"by": "region"}, TUNING[TUNING.region == "north"], {"by": ["region"]}, "the very rows"),
        ({"id": "id"}, LEAKY, {"tuned_on": TUNING[3:], "id": "id"}, "tuned_on is not what the lock was made from"),
        ({"id": "id"}, TUNING, {"tuned_on": TUNING.assign(id=-TUNING.id), "id": "id"}, "is not what the lock was made from"),
        ({}, TEST, {"tuned_on": TUNING.assign(y=TUNING.y[::-1].to_numpy())}, "is not what the lock was made from"),
        ({"by": "region"}, TEST.assign(region="west"), {"by": ["region"]}, r"has nothing for \{region=west\}"),
        ({"by": "region"}, TEST, {}, r"a row for each slice of \[region\]. Name those columns in by"),
        ({}, TEST, {"score": "w"}, 'made for column "p", not "w"'),
        ({}, TEST, {"positive": 0}, "made for the positive class '1'"),
    ],
)  # fmt: skip
def test_what_the_report_refuses(run, tuned_with, test, arguments, message):
    lock = duckeval.tune_threshold(TUNING, **SCORES, **tuned_with)
    with pytest.raises(duckeval.InputError, match=message):
        run("locked_report", test, **SCORES | arguments, lock=lock)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda lock: lock.assign(threshold=np.nextafter(lock.threshold, 1)), "is damaged"),
        (lambda lock: lock.assign(applies_to="{"), "is damaged"),
        (lambda lock: lock.drop(columns="checksum"), "is damaged"),
        (lambda lock: pd.concat([lock, lock]), "is damaged"),
        (lambda lock: lock.assign(format_version=2), "from a later release"),
        (lambda lock: lock[:0], "is empty, or is not one"),
        (lambda lock: lock[["threshold"]], "is empty, or is not one"),
        (lambda _: duckeval.fit_calibrator(TUNING, **SCORES), "is empty, or is not one"),
    ],
)
def test_a_damaged_or_foreign_lock_is_refused(run, damage, message):
    lock = damage(duckeval.tune_threshold(TUNING, **SCORES).to_pandas())
    for step in ("locked_report", "binary_intervals"):
        with pytest.raises(duckeval.InputError, match=f"{step}: the lock .*{message}"):
            run(step, TEST, **SCORES, lock=lock)


def test_files_of_format_version_1_still_open():
    """They were made from the rows of folds 1 and 2, and must never be made again."""
    path, stored = ROOT / "fixtures" / "breast_cancer.csv", ROOT / "tests" / "stored"
    frame = pd.read_csv(path, float_precision="round_trip")
    earlier, test = frame[frame.fold <= 2], frame[frame.fold > 2]
    given = {"actual": "diagnosis", "score": "logistic", "positive": "malignant", "by": ["texture"]}
    for ids in ({}, {"id": "id"}):
        report = python("locked_report", test, **given, **ids, lock=stored / "lock_1.json", tuned_on=earlier)
        assert column(report, "threshold") == column(json.loads((stored / "lock_1.json").read_text()), "threshold")
    fresh = duckeval.fit_calibrator(earlier, **given, id="id", method="isotonic")
    assert_same(*(
        python("calibration_report", test, **given, id="id", calibrator=one, fitted_on=earlier)
        for one in (stored / "calibrator_1.json", fresh)
    ))  # fmt: skip
    assert list(duckeval.run(stored / "pipeline_1.toml", {"predictions": str(path)})) == ["early", "lock", "gate"]


SPLIT = {
    "id": [1, 2, 3, 4],
    "who": list("aabc"),
    "day": ["2026-01-09", "2026-01-10", "2026-01-10", "2026-02-01"],
    "part": ["train", "Train", "val", "test"],
}


def test_a_clean_split_is_described(run):
    found = run("check_split", SPLIT, split="part", id="id", entity="who", time="day")
    assert [(row["split"].lower(), row["rows"], row["entities"], row["last_time"]) for row in found] == [
        ("train", 2, 1, "2026-01-10"), ("val", 1, 1, "2026-01-10"), ("test", 1, 1, "2026-02-01"),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("changes", "arguments", "message"),
    [
        ({"id": ["1", "2", "3", "1.0"]}, {"id": "id"}, "1 ids are in both test and train, such as 1"),
        ({"who": list("aaac")}, {"entity": "who"}, "1 entities are in both train and val, such as a"),
        ({"day": ["9", "10", "2", "9"]}, {"time": "day"}, "rain has rows as late as 10, and test begins at 9"),
        ({"day": [1, 3, 2, 4]}, {"time": "day", "sequence": ["train", "val", "test"]}, "as late as 3, and val begins at 2"),
        ({"part": list("aabb")}, {"time": "day"}, "Name them all in sequence"),
        ({"day": ["1", "2", "soon", "4"]}, {"time": "day"}, r"no number, date or timestamp .* \(soon\)"),
        ({"id": [1, None, 3, 4]}, {"id": "id"}, 'missing value in column "id"'),
        ({"part": ["train", None, "val", "test"]}, {"id": "id"}, 'missing value in column "part"'),
        ({"part": ["train"] * 4}, {"id": "id"}, "nothing is held out"),
        ({}, {}, "give id or entity or time"),
    ],
)  # fmt: skip
def test_a_leaking_split_is_refused(run, changes, arguments, message):
    with pytest.raises(duckeval.InputError, match=message):
        run("check_split", SPLIT | changes, split="part", **arguments)


def test_a_budget_for_each_instant_is_refused():
    rows = {"y": [0, 1] * 100, "p": [0.2, 0.7] * 100, "at": range(200)}
    with pytest.raises(duckeval.InputError, match="would limit nothing"):
        duckeval.tune_threshold(rows, "y", "p", max_flagged=8, per="at")


def test_intervals_allow_one_slice_to_repeat_by_chance(run):
    rows = {"y": [0, 1, 0, 1], "p": [0.2, 0.7, 0.2, 0.7], "g": list("aabb")}
    lock = duckeval.tune_threshold(rows, "y", "p", by="g").to_arrow()
    found = run("binary_intervals", {**rows, "p": [0.2, 0.7, 0.1, 0.6]}, actual="y", score="p", by=["g"], lock=lock)
    assert [row["value"] for row in found if row["metric"] == "recall"] == [1, 0]


def test_intervals_refuse_the_rows_that_made_the_lock(run):
    rows = {"y": [0, 1, 1, 0], "p": [0.2, 0.7, 0.4, 0.5]}
    lock = duckeval.tune_threshold(rows, "y", "p").to_arrow()
    with pytest.raises(duckeval.InputError, match="the very rows"):
        run("binary_intervals", rows, actual="y", score="p", lock=lock)
    [later] = run("locked_report", {**rows, "p": [0.1, 0.9, 0.3, 0.45]}, actual="y", score="p", lock=lock)
    assert later["flagged"] == 2

"""Folds, holdouts, bootstrap samples and backtest windows."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.model_selection import TimeSeriesSplit

import duckeval

RANDOM = np.random.default_rng(0)
ROWS = pd.DataFrame({
    "id": np.arange(1003),
    "y": RANDOM.choice(["a", "b", "rare"], 1003, p=[0.7, 0.28, 0.02]),
    "who": (RANDOM.random(1003) ** 2 * 120).astype(int),
    "day": RANDOM.integers(0, 50, 1003),
})  # fmt: skip


@pytest.fixture
def frame(run):
    return lambda step, rows=ROWS, **arguments: pd.DataFrame(run(step, rows, **arguments))


@pytest.mark.parametrize(
    ("step", "arguments"),
    [
        ("assign_folds", {"id": "id", "stratify": "y", "repeats": 2}),
        ("assign_folds", {"entity": "who", "stratify": "y"}),
        ("holdout_split", {"id": "id", "stratify": "y"}),
        ("holdout_split", {"entity": "who", "time": "day"}),
        ("bootstrap_samples", {"id": "id", "samples": 3}),
    ],
)
def test_an_assignment_follows_the_seed_and_not_the_order_or_the_type(frame, step, arguments):
    def assigned(rows, seed):
        found = frame(step, rows, **arguments, seed=seed)
        assert list(found.id[: len(rows)]) == list(rows.id)
        return found.astype({"id": int}).sort_values("id", kind="stable").iloc[:, 4:].to_numpy().tolist()

    assert assigned(ROWS, 1) == assigned(ROWS[::-1].astype(str), 1) != assigned(ROWS, 2)


def test_stratified_folds_are_even_in_all_and_in_each_class(frame):
    found = frame("assign_folds", id="id", stratify="y", folds=7, repeats=3)
    for _, part in found.groupby("repeat"):
        counts = pd.crosstab(part.fold, part.y, margins=True).drop("All")
        assert (sorted(part.id), list(counts.index)) == (list(ROWS.id), list(range(1, 8)))
        assert (counts.max() - counts.min()).max() == 1
    first, second = (found.fold[found.repeat == number].to_numpy() for number in (1, 2))
    assert stats.chi2_contingency(pd.crosstab(first, second)).pvalue > 0.001


@pytest.mark.parametrize("stratify", [None, "y"])
def test_entities_stay_whole_in_even_folds(frame, stratify):
    found = frame("assign_folds", id="id", entity="who", stratify=stratify)
    assert found.groupby("who").fold.nunique().max() == 1
    assert np.ptp(found.fold.value_counts()) <= ROWS.who.value_counts().max() * (2 if stratify else 1)
    assert not stratify or pd.crosstab(found.fold, found.y).min().min() > 0


def test_holdout_shares(frame):
    found = frame("holdout_split", id="id", stratify="y", shares=[0.6, 0.1, 0.3])
    counts = pd.crosstab(found.y, found.split)[["train", "validation", "test"]]
    assert (counts - np.outer(counts.sum(axis=1), [0.6, 0.1, 0.3])).abs().max().max() <= 1
    assert sorted(frame("holdout_split", ROWS[:3], id="id", shares=[0.98, 0.01, 0.01]).split) == [
        "test",
        "train",
        "validation",
    ]
    by_entity = frame("holdout_split", entity="who")
    assert by_entity.groupby("who").split.nunique().max() == 1
    assert (by_entity.split == "test").mean() == pytest.approx(0.2, abs=0.05)


def test_holdout_by_entity_and_time_together(frame):
    found = frame("holdout_split", entity="who", time="day", shares=[0.5, 0.2, 0.3])
    used = found[found.split != "unused"]
    days = used.groupby("split").day
    assert len(found) == len(ROWS)
    assert used.groupby("who").split.nunique().max() == 1
    assert days.max()["train"] < days.min()["validation"] <= days.max()["validation"] < days.min()["test"]
    short_lived = frame("holdout_split", ROWS.assign(who=ROWS.day), entity="who", time="day")
    assert set(short_lived.split) == {"train", "test"}


def test_bootstrap_samples_are_multinomial(frame):
    found = frame("bootstrap_samples", id="id", stratify="y", samples=30)
    assert (found.pivot_table("in_bag", "sample", "y", aggfunc="sum") == ROWS.y.value_counts().sort_index()).all().all()
    shares = found.in_bag.value_counts(normalize=True).sort_index()[:4]
    assert list(shares) == pytest.approx(stats.poisson.pmf(range(4), 1), abs=0.01)
    assert ((found.split == "test") == (found.in_bag == 0)).all()
    assert frame("bootstrap_samples", entity="who", samples=2).groupby(["sample", "who"]).in_bag.nunique().max() == 1


@pytest.mark.parametrize(("size", "gap"), [(None, None), (7, None), (5, 2)])
def test_windows_are_scikit_learns(frame, size, gap):
    rows = pd.DataFrame({"t": np.arange(30)[::-1] * 10})
    found = frame("backtest_windows", rows, time="t", horizon=4, size=size, gap=gap, windows=3)
    splits = TimeSeriesSplit(3, test_size=4, max_train_size=size, gap=gap or 0).split(rows)
    for (_, window), (train, test) in zip(found.groupby("window"), splits, strict=True):
        assert [list(window.t[window.split == side] // 10) for side in ("train", "test")] == [list(train), list(test)]
        assert set(window.cutoff) == {train[-1] * 10}
        assert list(window.horizon.dropna()) == list(test - train[-1])


def test_windows_of_durations_follow_the_calendar(frame):
    rows = {"month": [day.date() for day in pd.date_range("2025-09-30", "2026-04-30", freq="ME")]}
    found = frame("backtest_windows", rows, time="month", horizon="1 month", size="3 months")
    assert list(found[found.split == "test"].month) == rows["month"][3:]
    assert list(found.groupby("window").size()) == [4] * 5
    assert list(found.cutoff.unique()) == rows["month"][2:-1]


def test_irregular_events_share_their_cutoffs(frame):
    times = pd.Timestamp("2026-01-01") + pd.to_timedelta(np.sort(RANDOM.uniform(0, 60, 400)), "D").round("s")
    rows = pd.DataFrame({"at": times.astype(str), "shop": np.arange(400) % 2})
    found = frame("backtest_windows", rows, time="at", series="shop", horizon="7 days", gap="1 day", min_size="21 days")
    assert found.window.max() == 5
    for number, window in found.groupby("window"):
        end = times.max() - pd.Timedelta(days=7 * (5 - number))
        assert (window.split == "test").sum() == ((times > end - pd.Timedelta(days=7)) & (times <= end)).sum()
        assert (window.split == "train").sum() == (times <= end - pd.Timedelta(days=8)).sum()


@pytest.mark.parametrize(
    ("step", "rows", "arguments", "message"),
    [
        ("assign_folds", ROWS[:3], {"id": "id"}, "there are only 3 rows for 5 folds"),
        ("assign_folds", ROWS, {"entity": "y"}, "there are only 3 entities for 5 folds"),
        ("assign_folds", ROWS, {"id": "id", "stratify": "y", "folds": 100}, r"a class, 'rare', with only \d+ rows for 100 folds"),
        ("assign_folds", ROWS, {"id": "who"}, "repeats ids, such as 0"),
        ("assign_folds", ROWS.assign(Fold=1), {"id": "id"}, "already has a column"),
        ("assign_folds", ROWS.assign(y=None), {"id": "id", "stratify": "y"}, 'missing value in column "y"'),
        ("holdout_split", ROWS, {"id": "id", "shares": [0.5, 0.4]}, "add up to 1"),
        ("holdout_split", ROWS[:1], {"id": "id"}, "only 1 rows for 2 sides"),
        ("holdout_split", ROWS.assign(day=1), {"time": "day"}, "a side would be empty"),
        ("bootstrap_samples", ROWS, {"id": "who"}, "repeats ids"),
        ("backtest_windows", ROWS, {"time": "day", "horizon": "7 days"}, "durations need dates"),
        ("backtest_windows", ROWS, {"time": "day", "horizon": 3, "gap": "1 day"}, "all whole numbers or all durations"),
        ("backtest_windows", ROWS, {"time": "day", "horizon": 0}, "must be above 0"),
        ("backtest_windows", ROWS, {"time": "y", "horizon": 3}, "no number, date or timestamp"),
        ("backtest_windows", ROWS, {"time": "day", "horizon": 20, "series": "y"}, "1 series, such as rare, are too short"),
    ],
)  # fmt: skip
def test_refusals(run, step, rows, arguments, message):
    with pytest.raises(duckeval.InputError, match=message):
        run(step, rows, **arguments)

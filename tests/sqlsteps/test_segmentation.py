import json

import numpy as np
import pytest
from PIL import Image
from sklearn import metrics

import duckeval
from support import assert_has, cli, close, column

RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.choice([0, 1, 2, 3, 255], (6, 9, 11))
GUESS = np.where(RANDOM.random(TRUTH.shape) < 0.6, TRUTH, RANDOM.choice([0, 1, 2, 255], TRUTH.shape))
Y, P = TRUTH[TRUTH != 255], GUESS[TRUTH != 255]


@pytest.fixture
def folders(tmp_path):
    """The truth in palette images whose colours say nothing, and the predictions in grey of 8 and 16 bits."""
    for at, (truth, guess) in enumerate(zip(TRUTH, GUESS, strict=True)):
        one, other = Image.fromarray(truth.astype("uint8")), Image.fromarray(guess.astype(["uint8", "uint16"][at % 2]))
        one.putpalette(RANDOM.integers(0, 255, 768).tolist())
        for name, image in (("truth", one), ("guess", other)):
            (tmp_path / name / f"town {at // 3}").mkdir(parents=True, exist_ok=True)
            image.save(tmp_path / name / f"town {at // 3}" / f"{at}.png")
    return {"actual": tmp_path / "truth", "predicted": tmp_path / "guess"}


def test_pixels_agree_with_scikit_learn(run):
    table, given = (
        {"y": TRUTH.ravel(), "p": GUESS.ravel()},
        {"actual": "y", "predicted": "p", "ignore": 255, "classes": [0, 1, 2, 9]},
    )
    ious, dice = (score(Y, P, labels=[0, 1, 2], average=None) for score in (metrics.jaccard_score, metrics.f1_score))
    [row] = run("segmentation_metrics", table, **given)
    assert_has(
        row, miou=ious.mean(), mean_dice=dice.mean(), pixel_accuracy=(Y == P).mean(), ignored=(TRUTH == 255).sum()
    )
    rows = run("segment_class_metrics", table, **given)
    assert [column(rows, "iou"), column(rows, "dice")] == close([[*ious, np.nan], [*dice, np.nan]])


def test_folders_of_masks(folders):
    expected = metrics.jaccard_score(Y, P, labels=[0, 1, 2, 3], average="macro")
    assert_has(duckeval.segmentation_metrics(**folders, ignore=255).row(), miou=expected, n=len(Y))
    assert duckeval.segmentation_metrics(**folders, by="folder")["pixel_accuracy"] == close(
        (TRUTH == GUESS).reshape(2, -1).mean(axis=1)
    )
    report = json.loads(
        cli("evaluate", *(f"--{name}={path}" for name, path in folders.items()), "--ignore=255", "--format=json").stdout
    )
    assert report["results"]["segmentation_metrics"][0]["miou"] == close(expected)
    assert "set ignore to 255" in duckeval.evaluate(**folders).findings[0]


def test_labels_beyond_a_byte_and_of_one_bit(tmp_path):
    for name, pixels in (("a", np.array([[300, 1]], "uint16")), ("b", np.array([[False, True]]))):
        (tmp_path / name).mkdir()
        Image.fromarray(pixels).save(tmp_path / name / "x.png")
    counts = duckeval.read_masks(tmp_path / "a", tmp_path / "b").to_pylist()
    assert {(row["actual"], row["predicted"], row["pixels"]) for row in counts} == {(300, 0, 1), (1, 1, 1)}


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "has no partner"),
        (lambda path: Image.new("RGB", (11, 9)).save(path), "is an RGB picture"),
        (lambda path: Image.new("L", (9, 11)).save(path), "is 11 by 9 pixels"),
        (lambda path: path.write_bytes(path.read_bytes()[:60]), ": "),
    ],
)
def test_a_bad_mask_is_named(folders, spoil, message):
    spoil(folders["predicted"] / "town 1" / "4.png")
    with pytest.raises(duckeval.InputError, match=f'4.png" ?{message}'):
        duckeval.segmentation_metrics(**folders)

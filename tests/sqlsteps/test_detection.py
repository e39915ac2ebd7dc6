import copy
import json

import numpy as np
import pandas as pd
import pytest
from pycocotools import mask as coder
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import duckeval
from support import assert_has, assert_same, close, column, query, reference

TWELVE = ["map", "map50", "map75", "map_small", "map_medium", "map_large", "mar_1", "mar_10", "mar_100", "mar_small", "mar_medium", "mar_large"]  # fmt: skip
HEIGHT, WIDTH = 150, 170
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


def scene(seed, masks=False):
    """Boxes on a coarse grid, so that overlaps tie and meet the bars exactly. Class 4 is never detected, and 5 never true."""
    random = np.random.default_rng(seed)

    def shape(box):
        if not masks:
            return {"bbox": box}
        corners = [random.uniform(-0.1, 1.1, (random.integers(3, 8), 2)) for _ in range(random.integers(3))]
        pieces = [(np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) + random.normal(0, 0.05, (4, 2))), *corners][
            random.random() < 0.1 and bool(corners) :
        ]
        return {
            "segmentation": [(piece * box[2:] + box[:2]).round(random.integers(3)).ravel().tolist() for piece in pieces]
        }

    def encoded(drawn):
        code = coder.merge(coder.frPyObjects(drawn["segmentation"], HEIGHT, WIDTH))
        return {"segmentation": {"size": code["size"], "counts": code["counts"].decode()}}

    objects, found = [], []
    for image in range(1, 13):
        for _ in range(random.integers(0, 14) * (image > 1)):
            box = [*(8 * random.integers(0, 5, 2)).tolist(), *random.choice([16, 32, 64, 96, 128], 2).tolist()]
            where = {"image_id": image, "category_id": int(random.integers(1, 5))}
            extra = {"id": len(objects) + 1, "area": box[2] * box[3], "iscrowd": int(random.random() < 0.15)}
            objects.append(where | extra | shape(box))
            if masks and random.random() < 0.3:
                objects[-1] |= plain(encoded(objects[-1])) if random.random() < 0.5 else encoded(objects[-1])
            for _ in range(random.integers(0, 5)):
                moved = shape((np.array(box) + 8 * random.integers(-1, 2, 4) * (random.random(4) < 0.4)).tolist())
                other = (
                    {"category_id": 5}
                    if where["category_id"] == 4
                    else {"image_id": 1}
                    if random.random() < 0.1
                    else {}
                )
                found.append(
                    where | other | {"score": int(random.integers(20)) / 20} | (encoded(moved) if masks else moved)
                )
    images = [
        {"id": image, "height": HEIGHT, "width": WIDTH, "light": ["day", "night"][image % 2]} for image in range(1, 13)
    ]
    categories = [
        {"id": number, "name": name} for number, name in enumerate(["ant", "bee", "cow", "dog", "eel"], start=1)
    ]
    return [found[at] for at in random.permutation(len(found))], {
        "images": images,
        "annotations": objects,
        "categories": categories,
    }


def plain(coded):
    pixels = coder.decode(coded["segmentation"]).ravel(order="F")
    counts = np.diff([0, *np.flatnonzero(np.diff(pixels, prepend=0)), pixels.size])
    return {"segmentation": {"size": [HEIGHT, WIDTH], "counts": counts.tolist()}}


def saved(folder, found, truth):
    for name, content in (("found", found), ("truth", truth)):
        (folder / f"{name}.json").write_text(json.dumps(content))
    return folder / "found.json", folder / "truth.json"


def oracle(found, truth, kind="bbox", **settings):
    known = COCO()
    known.dataset = copy.deepcopy(truth)
    known.createIndex()
    judge = COCOeval(known, known.loadRes(copy.deepcopy(found)), kind)
    vars(judge.params).update(settings)
    judge.evaluate()
    judge.accumulate()
    judge.summarize()
    return judge


def figures(judge):
    return dict(zip(TWELVE, np.where(judge.stats < 0, np.nan, judge.stats), strict=True))


def table(*rows, scored=False):
    return pd.DataFrame(rows, columns=["image_id", "category_id", "x", "y", "w", "h", *["score"] * scored])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("geometry", "kind"), [("box", "bbox"), ("mask", "segm")])
def test_random_scenes_agree_with_pycocotools(tmp_path, seed, geometry, kind):
    found, truth = scene(seed, geometry == "mask")
    judge, paths = oracle(found, truth, kind), saved(tmp_path, found, truth)
    assert_has(duckeval.coco_metrics(*paths, geometry=geometry).row(), **figures(judge))
    each = query(
        f"FROM detection_metrics('{paths[0]}', truth := '{paths[1]}', geometry := '{geometry}', by := 'category')"
    )
    assert column(each, "category") == ["ant", "bee", "cow", "dog", "eel"]
    assert column(each, "map50") == close([*judge.eval["precision"][0, :, :4, 0, 2].mean(axis=0), np.nan])

    matches = duckeval.detection_matches(*paths, geometry=geometry, iou=0.75)
    images = [one for one in judge.evalImgs if one and one["aRng"] == [0, 1e10]]
    expected = {(d, int(g)) for one in images for d, g in zip(one["dtIds"], one["dtMatches"][5], strict=True) if g}
    assert {(int(row["detection"]), int(row["object"])) for row in matches if row["iou"]} == expected


def test_each_class_of_each_slice_traces_its_own_curve(tmp_path):
    found, truth = scene(3)
    matches = duckeval.detection_matches(*saved(tmp_path, found, truth), by="light").to_pandas()
    for (_, rows), first in zip(matches.groupby("light"), (2, 1), strict=True):
        judge = oracle(found, truth, imgIds=list(range(first, 13, 2)))
        for key, curve in rows[rows["outcome"].isin(["hit", "false alarm"])].groupby("category_id"):
            images = [
                one for one in judge.evalImgs if one and (one["category_id"], one["aRng"]) == (int(key), [0, 1e10])
            ]
            scores, hits, ignored = (
                np.concatenate([np.atleast_2d(one[name])[0] for one in images])
                for name in ("dtScores", "dtMatches", "dtIgnore")
            )
            so_far = np.cumsum([hits[at] > 0 for at in np.argsort(-scores, kind="stable") if not ignored[at]])
            support = sum(np.sum(one["gtIgnore"] == 0) for one in images)
            assert list(curve["precision"]) == close(so_far / np.arange(1, len(so_far) + 1))
            assert list(curve["recall"].fillna(0)) == close(so_far / max(support, 1))


def test_leftovers_are_confused_in_order_of_score():
    """No class is shared, and the boxes are piled up, so that one choice takes away the next."""
    random = np.random.default_rng(0)
    boxes = {"image_id": np.arange(300) % 10, "y": [0] * 300, "w": [20] * 300, "h": [20] * 300}
    truth = boxes | {"x": random.uniform(0, 40, 300), "category_id": [f"true {at}" for at in range(300)]}
    found = boxes | {"x": random.uniform(0, 40, 300), "category_id": [f"found {at}" for at in range(300)]}
    found["score"] = random.random(300).round(1)
    found["category_id"][0] = truth["category_id"][1]  # one must be known, and this is on another image

    expected = {}
    for one in np.argsort(-found["score"], kind="stable"):
        shifts = {at: abs(truth["x"][at] - found["x"][one]) for at in range(one % 10, 300, 10) if at not in expected}
        if shifts and shifts[nearest := min(shifts, key=shifts.get)] <= 20 / 3:
            expected[nearest] = found["category_id"][one]
    missed = [row for row in duckeval.detection_matches(found, truth) if row["outcome"] == "missed"]
    assert {int(row["object"]) - 1: row["predicted"] for row in missed} == {
        at: expected.get(at, "(background)") for at in range(300)
    }


def test_polygons_cover_the_very_pixels_of_pycocotools():
    random = np.random.default_rng(0)
    shapes = [
        [random.uniform(-9, 49, 2 * random.integers(3, 9)).round(at % 3).tolist() for _ in range(1 + at % 2)]
        for at in range(400)
    ]
    codes = [coder.merge(coder.frPyObjects(shape, 37, 41)) for shape in shapes]
    where = {"image_id": range(400), "category_id": [1] * 400}
    matches = duckeval.detection_matches(
        where | {"segmentation": codes, "score": [1] * 400}, where | {"segmentation": shapes}, geometry="mask"
    )
    assert [row["iou"] for row in matches if row["detection"]] == [1 if coder.area(code) else None for code in codes]


def test_slices_and_classes(tmp_path):
    found, truth = scene(7)
    rows = duckeval.coco_metrics(*saved(tmp_path, found, truth), by="light", classes=["ant", 3])
    for row, first in zip(rows, (2, 1), strict=True):
        assert_has(row, rows=6, **figures(oracle(found, truth, imgIds=list(range(first, 13, 2)), catIds=[1, 3])))


@pytest.mark.parametrize(
    ("results", "truth", "geometry", "published"),
    [
        ("detections_bbox.json", "ground_truth.json", "box", "bbox"),
        ("detections.csv", "ground_truth.csv", "box", "bbox"),
        ("detections_segm.json", "ground_truth.json", "mask", "segm"),
    ],
)
def test_published_figures(results, truth, geometry, published):
    folder = reference("coco_val2014_100").parent
    lines = [
        line.split("|")
        for line in (folder / "SOURCE.md").read_text().splitlines()
        if line.startswith(f"| {published} A")
    ]
    row = duckeval.coco_metrics(folder / results, folder / truth, geometry=geometry).row()
    assert [row[name] for name in TWELVE] == close([float(line[2]) for line in lines], 1e-12)


def test_every_form_of_box_gives_one_answer(tmp_path):
    found, truth = scene(1)
    truth["annotations"] = [one for one in truth["annotations"] if not one["iscrowd"]]
    expected = figures(oracle(found, truth))["map50"]
    frames = [pd.DataFrame(rows).drop(columns="id", errors="ignore") for rows in (found, truth["annotations"])]
    for frame, name in zip(frames, ("found", "truth"), strict=True):
        frame[list("xywh")] = frame.pop("bbox").tolist()
        (tmp_path / name).mkdir()
        for image in range(1, 13):
            x, y, w, h = (rows := frame[frame["image_id"] == image])[list("xywh")].to_numpy().T / 256
            lines = np.column_stack(
                [rows["category_id"], x + w / 2, y + h / 2, w, h, *[rows.get("score")] * (name == "found")]
            )
            np.savetxt(tmp_path / name / f"{image}.txt", lines, "%.12g", newline="\r\n")
    (tmp_path / "truth" / "classes.txt").write_text("none\nant\nbee\ncow\ndog\n")
    row = duckeval.coco_metrics(tmp_path / "found", tmp_path / "truth").row()
    assert_has(row, map50=expected, map_small=None, rows=12)
    [row] = query(
        f"FROM detection_metrics('{tmp_path}/found/', truth := '{tmp_path}/truth/', classes := ['ant', 'bee', 'cow', 'dog'])"
    )
    assert_has(row, map50=expected)

    corners = [
        one.assign(x2=one.x + one.w, y2=one.y + one.h).rename(columns={"x": "X1", "y": "Y1"}).drop(columns=["w", "h"])
        for one in frames
    ]
    named = frames[0].assign(
        category=frames[0]["category_id"].map({one["id"]: one["name"] for one in truth["categories"]})
    )
    for pair in (
        frames,
        corners,
        (found, frames[1]),
        (named.drop(columns="category_id"), saved(tmp_path, found, truth)[1]),
    ):
        assert_has(duckeval.detection_metrics(*pair, unlisted="empty").row(), map50=expected)


def test_tied_scores_go_by_id_or_else_by_row(run):
    truth, found = (
        table((1, 1, 0, 0, 20, 20)),
        table((1, 1, 0, 0, 20, 20, 0.7), (1, 1, 50, 50, 20, 20, 0.7), scored=True),
    )
    assert [
        run("detection_metrics", rows, truth=truth)[0]["map50"]
        for rows in (found, found[::-1], found.assign(id=[2, 1]))
    ] == [1, 0.5, 0.5]


def test_where_pycocotools_is_wrong(run):
    truth = table((1, 1, 0, 0, 20, 20), (1, 1, 50, 50, 20, 20)).assign(id=[0, 1])
    found = truth.assign(score=[0.9, 0.8])
    assert_has(run("coco_metrics", found, truth=truth, max_detections=300)[0], map=1, mar_100=1)
    assert_has(run("detection_metrics", found, truth=truth, max_detections=1)[0], map50=51 / 101, detections_dropped=1)


def test_a_dense_image():
    truth = table(*((1, 1, 5 * (at % 50), 5 * (at // 50), 20, 20) for at in range(2000)))
    assert_has(duckeval.detection_metrics(truth.assign(score=range(2000)), truth, max_detections=2000).row(), map50=1)


def test_matches_feed_a_matrix_that_keeps_every_true_class():
    truth = table((1, "cat", 0, 0, 9, 9), (1, "fox", 20, 0, 9, 9), (1, "fox", 40, 0, 9, 9))
    found = table(
        *((1, "cat", x, 0, 9, 9, score) for x, score in ((0, 0.9), (20, 0.8), (60, 0.7), (80, 0.1))), scored=True
    )
    report = duckeval.evaluate(found, truth=truth, classes=["cat"])
    assert report["detection_metrics"]["category"] == ["cat"]
    cells = {(row["actual"], row["predicted"]): row["n"] for row in report["confusion_matrix"] if row["n"]}
    assert cells == dict.fromkeys([("cat", "cat"), ("fox", "cat"), ("fox", "(background)"), ("(background)", "cat")], 1)


def test_bootstrap_resamples_whole_images():
    """Half of 100 images have all five of their objects found."""
    truth = table(*((image, 1, 20 * at, 0, 9, 9) for image in range(100) for at in range(5)))
    rows = duckeval.bootstrap(truth[:250].assign(score=1), "detection_metrics", truth=truth, replicates=500)
    row = next(row for row in rows if row["metric"] == "recall50")
    assert row["upper"] - row["lower"] == pytest.approx(2 * 1.96 * 0.5 / 10, rel=0.15)


GOOD = table((7, 1, 0, 0, 9, 9, 0.5), scored=True)
SQUARE = GOOD.assign(segmentation='{"size": [2, 2], "counts": [1, 3]}')


@pytest.mark.parametrize(
    ("found", "truth", "arguments", "message"),
    [
        (GOOD.assign(w=-1), GOOD, {}, "negative .* on image 7"),
        (GOOD, GOOD.assign(h=-1), {}, "true object on image 7 has a box of negative"),
        (GOOD.assign(image_id=8), GOOD, {}, "not in the truth, such as 8"),
        (pd.concat([GOOD, GOOD.drop(columns="score")]), GOOD, {}, 'missing value in column "score", on image 7'),
        (GOOD.drop(columns="score"), GOOD, {}, 'no detection has a number in a column named "score"'),
        (GOOD.drop(columns="w"), GOOD, {}, "missing value in its box"),
        (GOOD.assign(category_id="cat"), GOOD, {}, "does not have the class 'cat'"),
        (GOOD, GOOD, {"by": ["weather"]}, 'no value for "weather"'),
        (GOOD.assign(town="x"), pd.concat([GOOD, GOOD.assign(image_id=8)]), {"by": ["town"]}, 'no value for "town"'),
        (GOOD, pd.concat([GOOD, GOOD.assign(hidden="yes")]), {"by": ["hidden"]}, "several values on image 7"),
        (GOOD.assign(category_id="Cat"), GOOD.assign(category_id="cat"), {}, "differs only in letter case"),
        (GOOD, GOOD[["image_id"]], {}, "the truth has no objects"),
        (pd.concat([GOOD, GOOD]).assign(model=["a", "b"]), GOOD, {"by": ["model"]}, "several values on image 7"),
        (GOOD.assign(is_relative=True), GOOD, {}, "cannot be compared with pixels"),
        (SQUARE, SQUARE.assign(segmentation='{"size": [1, 4], "counts": [1, 3]}'), {"geometry": "mask"}, "image 7 .* different sizes"),
        (SQUARE, SQUARE.assign(segmentation='{"size": [2, 2], "counts": [1, 9]}'), {"geometry": "mask"}, "image 7 add up to 10"),
        (SQUARE, SQUARE.assign(segmentation="[[0, 1, 2]]"), {"geometry": "mask"}, "image 7 is neither polygons nor counts"),
    ],
)  # fmt: skip
def test_bad_input(found, truth, arguments, message):
    with pytest.raises(duckeval.InputError, match=message):
        duckeval.detection_metrics(found, truth, **arguments)


def test_a_dropped_detection_is_counted():
    rows = duckeval.detection_metrics(pd.concat([GOOD, GOOD.assign(score=None)]), GOOD, missing="drop")
    assert_same(list(rows), [duckeval.detection_metrics(GOOD, GOOD).row() | {"dropped": 1}])


@pytest.mark.parametrize("side", [0, 1])
def test_a_cut_off_file_is_named(tmp_path, side):
    paths = saved(tmp_path, *scene(0))
    paths[side].write_text(paths[side].read_text()[:-40])
    with pytest.raises(duckeval.InputError, match=paths[side].name):
        duckeval.detection_metrics(*paths)


def test_names_decide_where_both_sides_have_them():
    truth = table((1, 1, 0, 0, 9, 9), (1, 2, 20, 0, 9, 9)).assign(category=["cat", "dog"])
    found = truth.assign(category_id=[0, 1], score=1)
    for known in (truth, truth.drop(columns="category_id")):
        assert_has(duckeval.detection_metrics(found, known).row(), map50=1)


@pytest.mark.parametrize("pattern", ["", "/*/*.txt"])
def test_yolo_files_of_one_name_in_two_folders_are_two_images(tmp_path, monkeypatch, pattern):
    monkeypatch.chdir(tmp_path)
    for side, centres, score in (("truth", (0.2, 0.7), ""), ("found", (0.2, 0.2), "0.5")):
        for video, centre in zip("ab", centres, strict=True):
            (tmp_path / side / video).mkdir(parents=True)
            (tmp_path / side / video / "1.txt").write_text(f"0 {centre} .5 .2 .2 {score}")
    assert_has(
        duckeval.detection_metrics(f"./found{pattern}", f"{tmp_path}/truth{pattern}").row(), rows=2, recall50=0.5
    )


def test_folds_are_attributes_of_the_image(tmp_path):
    found, truth = scene(7)
    pooled = duckeval.evaluate(saved(tmp_path, found, truth)[0], truth=tmp_path / "truth.json", fold="light")[
        "pool_folds"
    ]
    each = [figures(oracle(found, truth, imgIds=list(range(first, 13, 2))))["map"] for first in (1, 2)]
    assert_has(next(row for row in pooled if row["metric"] == "map"), mean=np.mean(each), folds=2)


def test_an_interval_holds_its_own_value():
    random = np.random.default_rng(0)
    truth = table(*((at % 100, at % 83, at * 20, 0, 9, 9) for at in range(300)))
    found = pd.concat([truth, truth.assign(y=50), truth.assign(y=90)]).assign(score=random.random(900))
    row = next(iter(duckeval.bootstrap(found, "detection_metrics", truth=truth, replicates=100)))
    assert row["lower"] + 0.01 < row["value"] < row["upper"] - 0.01


def test_box_iou():
    """Two boxes of 200 share 50."""
    [row] = query("SELECT box_iou([0, 0, 20, 10], [10, 5, 20, 10]) AS near, box_iou([0, 0, 1, 1], [5, 5, 1, 1]) AS far")
    assert_has(row, near=50 / 350, far=0)


def test_a_float_score_reaches_the_threshold_that_it_was_written_as(run):
    found = GOOD.assign(score=np.float32(0.7))
    assert column(run("detection_matches", found, truth=GOOD, threshold=0.7), "outcome") == ["hit"]

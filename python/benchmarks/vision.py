"""Detection beside three COCO evaluators, each from the same two JSON files and on the same settings."""

import contextlib
import io
import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import faster_coco_eval
import hotcoco
import numpy as np
from pycocotools import mask as coder
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from contests import Contest, from_python

PEERS = {
    "hotcoco": (hotcoco.COCO, hotcoco.COCOeval),
    "faster-coco-eval": (faster_coco_eval.COCO, faster_coco_eval.COCOeval_faster),
    "pycocotools": (COCO, COCOeval),
}
ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)


def outline(box: list[float], random: np.random.Generator) -> list[list[float]]:
    half, reach = np.array(box[2:]) / 2, random.uniform(0.85, 1, (24, 1))
    return [
        (box[:2] + half + half * reach * np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])).round(2).ravel().tolist()
    ]


def scenes(folder: Path, images: int, geometry: str) -> tuple[str, str]:
    """As in COCO: 80 classes, about seven objects of three classes an image, and 100 detections, 40 of them near an object."""
    paths = [folder / f"{side}-{images}-{geometry}.json" for side in ("found", "truth")]
    if paths[1].exists():
        return str(paths[0]), str(paths[1])
    random, objects, found = np.random.default_rng(0), [], []

    def boxes(count: int) -> np.ndarray:
        sizes = np.clip(random.lognormal(4.1, 0.8, (count, 2)), 4, 400)
        return np.hstack([random.random((count, 2)) * ([640, 480] - sizes), sizes])

    for image in range(1, images + 1):
        true = boxes(random.integers(1, 14))
        classes, near = random.choice(random.integers(1, 81, 3), len(true)), random.integers(0, len(true), 40)
        noise = random.random(40)
        moved = np.abs(true[near] + np.tile(true[near, 2:], 2) * random.normal(0, 0.4 * noise[:, None], (40, 4)))
        for box, category in zip(true.round(2).tolist(), classes.tolist(), strict=True):
            objects.append({"id": len(objects) + 1, "image_id": image, "category_id": category, "bbox": box})
            objects[-1] |= {"area": round(box[2] * box[3], 2), "iscrowd": int(random.random() < 0.01)}
            objects[-1] |= {"segmentation": outline(box, random)} if geometry == "mask" else {}
        guesses = np.append(classes[near], random.integers(1, 81, 60)).tolist()
        scores = (random.random(100) * np.append(1 - noise, [0.3] * 60)).round(5).tolist()
        for box, category, score in zip(np.vstack([moved, boxes(60)]).round(2).tolist(), guesses, scores, strict=True):
            found.append({"image_id": image, "category_id": category, "score": score, "bbox": box})
            if geometry == "mask":
                [code] = coder.frPyObjects(outline(box, random), 480, 640)
                found[-1]["segmentation"] = {"size": code["size"], "counts": code["counts"].decode()}
    listed = [{"id": image, "width": 640, "height": 480} for image in range(1, images + 1)]
    categories = [{"id": number, "name": f"class {number}"} for number in range(1, 81)]
    paths[0].write_text(json.dumps(found))
    paths[1].write_text(json.dumps({"images": listed, "annotations": objects, "categories": categories}))
    return str(paths[0]), str(paths[1])


def judged(peer: str, found: str, truth: str, geometry: str, all_twelve: bool) -> dict:
    reader, evaluator = PEERS[peer]
    with contextlib.redirect_stdout(io.StringIO()):
        known = reader(truth)
        judge = evaluator(known, known.loadRes(found), "segm" if geometry == "mask" else "bbox")
        if not all_twelve:
            settings = judge.params
            settings.iouThrs, settings.maxDets = np.array([0.5]), [100]
            settings.areaRng, settings.areaRngLbl = [[0, 1e10]], ["all"]
            judge.params = settings
        judge.evaluate()
        judge.accumulate()
    precision = np.ma.masked_less(np.array(judge.eval["precision"])[..., -1], 0)
    more = {"map": [precision[..., 0].mean()], "map_small": [precision[..., 1].mean()]} if all_twelve else {}
    return {"map50": [precision[0, :, :, 0].mean()], **more}


def contests(folder: Path, wanted: Callable[[str], bool], rows: int) -> Iterator[Contest]:
    for geometry, images in (("box", rows // 2000), ("mask", rows // 10_000)):
        for step in ("detection_metrics", "coco_metrics"):
            if wanted(name := f"`{step}`, {images * 100:,} {'boxes' if geometry == 'box' else 'masks'}"):
                found, truth = scenes(folder, images, geometry)
                ours = partial(from_python, step, found, {"truth": truth, "geometry": geometry})
                yield (
                    name,
                    ours,
                    {peer: partial(judged, peer, found, truth, geometry, step == "coco_metrics") for peer in PEERS},
                )

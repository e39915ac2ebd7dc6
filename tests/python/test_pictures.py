import html
import re
import shutil

import numpy as np
import pytest
from PIL import Image

import duckeval
from cases import ROWS, cases
from duckeval import pictures
from support import FIXTURES, cli, close, resolved

CANCER = {"source": FIXTURES / "breast_cancer.csv", "actual": "diagnosis", "score": "bayes", "positive": "malignant"}
HOSTILE = ["<script>alert(1)</script>", "{{ 7 * 7 }} \"'`", "\x1b[31m=1+1", "a.b[0]\\"]


def layers(chart):
    """The points of each layer of a chart."""
    spec = chart.to_dict()
    return [
        spec["datasets"][one["data"]["name"]] if "name" in one["data"] else one["data"]["values"]
        for one in spec["layer"]
    ]


@pytest.mark.parametrize(
    "case",
    [one for one in cases(variants=False).args[1] if one.values[0].step.picture or one.values[0].step.is_summary],
)
def test_every_picture_is_drawn(case):
    for arguments in [case.given()] * bool(case.step.picture) + [case.with_all(by=["region"])]:
        chart = getattr(duckeval, case.step.name)(case.table(ROWS), **resolved(arguments)).plot()
        drawing = pictures.as_svg(chart)
        assert re.search(r"role-mark[^>]*><(path|line) ", drawing)
    assert "north" in drawing


def test_a_curve_has_its_operating_point_and_its_line_of_chance():
    rows = {"y": [1, 0, 1, 0, 0], "p": [0.9, 0.8, 0.6, 0.4, 0.1]}
    chance, _, [dot] = layers(duckeval.roc_curve(rows, "y", "p").plot())
    assert [(end["x"], end["y"]) for end in chance] == [(0, 0), (1, 1)]
    assert [dot["x"], dot["y"]] == close([1 / 3, 1])
    chance, _, [dot] = layers(duckeval.pr_curve(rows, "y", "p").plot(threshold=0.7))
    assert ([end["y"] for end in chance], dot["x"], dot["y"]) == ([0.4, 0.4], 0.5, 0.5)


def test_a_large_curve_is_thinned_to_true_points():
    random = np.random.default_rng(0)
    p = random.random(50_000)
    y = random.random(50_000) < p
    curve = duckeval.roc_curve({"y": y, "p": p}, "y", "p")
    _, line, [dot] = layers(curve.plot())
    points = [(point["x"], point["y"]) for point in line]
    assert 300 < len(points) < 700 and (points[0], points[-1]) == ((0, 0), (1, 1))
    assert set(points) <= set(zip(curve["fpr"], curve["tpr"], strict=True))
    assert dot["y"] == close((p[y] >= 0.5).mean())


def test_a_training_log():
    chart = duckeval.read_training_log({"loss": [3, 2, 1], "val_loss": [3, 2.5, 2.6]}).plot()
    assert {"train", "validation", "loss"} <= set(re.findall(r">([^<]+)</text>", pictures.as_svg(chart)))


def test_files_from_the_command_line(tmp_path):
    flags = [f"--{name}={value}" for name, value in CANCER.items() if name != "source"]
    cli("pr-curve", CANCER["source"], *flags, *(f"-o{tmp_path}/a.{suffix}" for suffix in ("png", "svg", "html")))
    assert (0, 114, 178) in [colour for _, colour in Image.open(tmp_path / "a.png").convert("RGB").getcolors(1 << 20)]
    assert all("Recall</text>" in (tmp_path / name).read_text() for name in ("a.svg", "a.html"))


def test_without_the_extra(tmp_path, monkeypatch):
    monkeypatch.setattr(pictures, "can_draw", lambda: False)
    with pytest.raises(duckeval.InputError, match=r"duckeval\[plot\]"):
        duckeval.roc_curve(**CANCER).save(tmp_path / "a.png")
    assert not list(tmp_path.iterdir())
    page = duckeval.evaluate(**CANCER)._repr_html_()
    assert "duckeval[plot]" in page and "<td>180</td>" in page and "<svg" not in page


def many_slices():
    random = np.random.default_rng(0)
    p = random.random(20_000)
    return duckeval.evaluate(
        {"y": random.random(20_000) < p, "p": p, "g": np.arange(20_000) % 1000}, "y", score="p", by="g"
    )


def hostile():
    rows = {
        HOSTILE[0]: HOSTILE * 2,
        HOSTILE[1]: HOSTILE + HOSTILE[::-1],
        HOSTILE[3]: [HOSTILE[0]] * 4 + [HOSTILE[2]] * 4,
    }
    return duckeval.evaluate(rows, HOSTILE[0], predicted=HOSTILE[1], by=HOSTILE[3])


REPORTS = {
    "binary": (lambda: duckeval.evaluate(**CANCER, fold="fold"), 5),
    "regression": (lambda: duckeval.evaluate(FIXTURES / "diabetes.csv", "progression", predicted="ridge", baseline="forest"), 4),
    "detection": (lambda: duckeval.evaluate(FIXTURES / "street/found.json", truth=FIXTURES / "street/truth.json"), 2),
    "200 classes": (lambda: duckeval.evaluate({"y": np.arange(999) % 200, "p": np.arange(999) % 199}, "y", predicted="p", task="classification"), 4),
    "1,000 slices": (many_slices, 3),
    "hostile": (hostile, 5),
}  # fmt: skip


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)


@pytest.mark.parametrize("name", REPORTS)
def test_a_report_in_a_browser(browser, tmp_path, name):
    make, charts = REPORTS[name]
    report, path = make(), tmp_path / "report.html"
    report.save(path)
    assert path.stat().st_size < 3_000_000
    page, events = browser.new_page(viewport={"width": 380, "height": 800}), []
    for event in ("console", "pageerror", "dialog", "request"):
        page.on(event, lambda happened: events.append(getattr(happened, "url", happened)))
    page.goto(path.as_uri())
    assert events == [path.as_uri()]
    assert [one.bounding_box()["width"] > 100 for one in page.locator("svg").all()] == [True] * charts
    assert page.evaluate("document.documentElement.scrollWidth") == 380
    assert page.locator("script").count() == 0
    text = page.locator("body").inner_text()
    assert all(sentence.replace("\x1b", "\\x1b") in text for sentence in [*report.notes, *report.findings])
    assert "as expected" in text and "MATERIALIZED" not in text
    page.locator("summary").first.click()
    assert "MATERIALIZED" in page.locator("body").inner_text()


def test_labels_stay_text_in_a_picture():
    drawing = pictures.as_svg(hostile()["confusion_matrix"].plot())
    assert "<script" not in drawing and "\x1b" not in drawing
    assert {HOSTILE[0], HOSTILE[1], HOSTILE[3]} <= set(map(html.unescape, re.findall(r">([^<]+)</text>", drawing)))


def test_a_pipeline_writes_a_page_and_pictures(tmp_path):
    roles = f'source = "{CANCER["source"]}"\nactual = "diagnosis"\nscore = "bayes"\npositive = "malignant"\n'
    (tmp_path / "a.toml").write_text(
        f'format_version = 1\n[steps.curve]\nrun = "roc_curve"\n{roles}output = "roc.svg"\n'
    )
    cli("run", "a.toml", "-o", "run.html", cwd=tmp_path)
    assert all("ROC curve</text>" in (tmp_path / name).read_text() for name in ("roc.svg", "run.html"))

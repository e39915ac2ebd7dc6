"""The README's install command, a built wheel and a git URL each give a program that runs outside the checkout."""

import shutil

from support import ENVIRONMENT, FIXTURES, ROOT, program

MAIN_JOB = [
    "evaluate",
    FIXTURES / "breast_cancer.csv",
    "--actual=diagnosis",
    "--score=logistic",
    "--positive=malignant",
]


def test_each_way_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(ENVIRONMENT, "PIP_COMPILE", "false")  # most of what is installed is never imported
    copy, elsewhere = tmp_path / "checkout", tmp_path / "elsewhere"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "dist"))
    for words in (["init"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Copy"]):
        program("git", *words, cwd=copy)

    [command] = [line for line in (ROOT / "README.md").read_text().splitlines() if "&& .venv/bin/duckeval" in line]
    assert "569 rows" in program("bash", "-c", command, cwd=copy).stdout

    elsewhere.mkdir()
    pip, duckeval = copy / ".venv/bin/pip", copy / ".venv/bin/duckeval"
    program(pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, copy)
    shutil.rmtree(copy / "sqlsteps")
    for package in (*tmp_path.glob("*.whl"), f"git+{copy.as_uri()}"):
        program(pip, "uninstall", "--yes", "duckeval")
        program(pip, "install", "--no-deps", package)
        assert "569 rows" in program(duckeval, *MAIN_JOB, cwd=elsewhere).stdout
        assert "FAILED" not in program(duckeval, "check", "roc_curve", "coco_metrics", cwd=elsewhere).stdout

"""Files as people save them give the clean file's answer, or an error that names the cause."""

import gzip
import json
from datetime import date, timedelta

import openpyxl
import pandas as pd
import pytest

import duckeval
from support import assert_has, cli, macro_call, query

CLEAN = "town,y,guess\nKöln,1000.5,1001\nKöln,0.25,0.5\nBonn,-2,-2.75\n"
ROLES, MAE = {"actual": "y", "predicted": "guess"}, (0.5 + 0.25 + 0.75) / 3
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
FORMS = {
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "title": "Results, week 12\n\n" + CLEAN,
    "padded title": "Results,,\n,,\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("\nBonn", "\n\n  \n,,\nBonn") + ",,\n",
    "spaces and case": CLEAN.replace("y,guess", " Y , GUESS ").replace("Köln,0", " Köln , 0"),
    "decimal commas": GERMAN,
    "quoted decimal commas": "".join('"' + line.replace(";", '","') + '"\n' for line in GERMAN.split()),
    "points between thousands": GERMAN.replace("1000", "1.000").replace("1001", "1.001"),
    "commas between thousands": CLEAN.replace("1000.5", '"1,000.5"').replace("1001", '"1,001"'),
    "percentages": CLEAN.replace("0.25", "25%").replace(",0.5", ",50.0 %"),
    "pandas index": "," + CLEAN.replace("\n", "\n7,", 3),
    "R row names": CLEAN.replace("\nKöln,1", '\n"1",Köln,1').replace("\nKöln", '\n"2",Köln').replace("\nB", '\n"3",B'),
}


def saved(folder, content, name="a.csv"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_answer(tmp_path, form):
    path = saved(tmp_path, FORMS[form])
    assert_has(duckeval.regression_metrics(path, **ROLES).row(), rows=3, mae=MAE)
    assert duckeval.regression_metrics(path, **ROLES, by="town", where="y > 0.1")["rows"] == [2]
    packed = saved(tmp_path, gzip.compress(FORMS[form].encode()), "a.csv.gz")
    assert_has(duckeval.evaluate(packed, **ROLES)["regression_metrics"].row(), mae=MAE)


@pytest.mark.parametrize("form", FORMS)
def test_a_macro_reads_it_right_or_refuses(tmp_path, form):
    try:
        [row] = query(macro_call("regression_metrics", str(saved(tmp_path, FORMS[form])), ROLES))
    except duckeval.InputError as error:
        assert "decimal" not in form or "read_predictions" in str(error)
    else:
        assert_has(row, rows=3, mae=MAE)


@pytest.mark.parametrize(
    ("content", "message", "remedy", "mae"),
    [
        (CLEAN.encode("cp1252"), "--encoding", {"encoding": "cp1252"}, MAE),
        (CLEAN.encode("utf-16"), "--encoding", {"encoding": "utf-16"}, MAE),
        ("y;guess\n1,234;1,236\n", "--decimal", {"decimal": ","}, 0.002),
        ("y;guess\n1,234;1,236\n", "--decimal", {"decimal": "."}, 2),
        ("y;guess\n1,5;NA\n2,5;#N/A\n1,5;2\n", "missing value", {"missing": "drop"}, 0.5),
    ],
    ids=range(5),
)
def test_an_error_names_the_option_that_settles_it(tmp_path, content, message, remedy, mae):
    path = saved(tmp_path, content)
    with pytest.raises(duckeval.InputError, match=message):
        duckeval.regression_metrics(path, **ROLES)
    assert_has(duckeval.regression_metrics(path, **ROLES, **remedy).row(), mae=mae)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "Total,998.75,998.75\n", 'marked "Total"'),
        ("y;guess;other\n1.250;2.125;0,5\n", "--decimal"),
        ('y\tguess\tnote\n1\t2\t"hi\n3\t5\tb\n4\t4\tbye"\n', "one row of several lines"),
        ("y,guess,y\n1,2,3\n", 'two columns are called "y"'),
        ("y,guess\n1,0,5\n2,0,7\n", "line 2 has 3 fields"),
        ("y;guess\n" + "1,5;2,5\n" * 40_000 + "1.5;2\n", "holds 1.5"),
        ("y,guess\n" + "1,2\n" * 80_000 + '"1,5",2\n', "give the decimal mark"),
    ],
    ids=range(7),
)
def test_what_would_be_misread_is_refused(tmp_path, content, message):
    with pytest.raises(duckeval.InputError, match=message):
        duckeval.regression_metrics(saved(tmp_path, content), **ROLES)


def test_labels_are_not_read_as_numbers(tmp_path):
    path = saved(tmp_path, "y;guess;p\n1,2;1;0,5\n10%;10%;0,5\n")
    assert duckeval.label_metrics(path, **ROLES, separator=",")["label"] == ["1", "2", "10%"]
    assert_has(duckeval.classification_metrics({"y": ["é"], "guess": ["e\u0301"]}, **ROLES).row(), accuracy=1)


@pytest.mark.parametrize("format", ["%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", "%Y/%m/%d", "%d/%m/%Y %H:%M"])
def test_spellings_of_dates(tmp_path, format):
    days = [date(2024, 1, 25) + timedelta(step) for step in range(12)]
    rows = "".join(f"{'train' if at < 9 else 'test'},{day:{format}}\n" for at, day in enumerate(days))
    found = duckeval.check_split(saved(tmp_path, "side,day\n" + rows), "side", time="day")
    assert max(str(last)[:10].replace("/", "-") for last in found["last_time"]) == "2024-02-05"


def test_a_date_that_reads_both_ways(tmp_path):
    path = saved(tmp_path, "side,day\ntrain,02/01/24\ntest,01/02/24\n")
    with pytest.raises(duckeval.InputError, match="day or the month first"):
        duckeval.check_split(path, "side", time="day")
    assert len(duckeval.check_split(path, "side", time="day", date_format="%d/%m/%y")) == 2
    with pytest.raises(duckeval.InputError, match="no number, date or timestamp"):
        query(macro_call("check_split", str(path), {"split": "side", "time": "day"}))


def test_several_files_and_standard_input(tmp_path):
    flags = ["--actual=y", "--predicted=guess", "--format=json"]
    paths = saved(tmp_path, GERMAN), saved(tmp_path, "Title\nguess,y\n5,2\n", "b.csv")
    for sources in (paths, [tmp_path / "*.csv"]):
        assert_has(json.loads(cli("regression-metrics", *sources, *flags).stdout)[0], rows=4, mae=4.5 / 4)
    for text in (GERMAN, pd.read_csv(saved(tmp_path, CLEAN)).to_json(orient="records", lines=True)):
        assert_has(json.loads(cli("regression-metrics", "-", *flags, input=text).stdout)[0], mae=MAE)
    assert '"standard input" is empty' in cli("regression-metrics", "-", *flags, input="", status=2).stderr
    assert "is an input" in cli("regression-metrics", *paths, *flags[:2], "-o", paths[1], status=2).stderr
    with pytest.raises(duckeval.InputError, match='no column "town" in .*b.csv'):
        duckeval.regression_metrics(tmp_path / "*.csv", **ROLES, by="town")


def test_json_of_columns_is_refused(tmp_path):
    path = saved(tmp_path, pd.DataFrame({"y": ["a", "b"], "guess": ["a", "a"]}).to_json(), "a.json")
    with pytest.raises(duckeval.InputError, match="orient='records'"):
        duckeval.classification_metrics(path, **ROLES)


def test_workbooks(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "a.xlsx"
    book.active.append(["Notes on the model"])
    sheet = book.create_sheet("May")
    for row in (["Results"], [], ["y", "guess", "shop"], [1000.5, 1001, 7], [], [0.25, 0.5, 7], [-2, "#N/A", 7]):
        sheet.append(row)
    book.save(path)
    assert_has(
        duckeval.regression_metrics(path, **ROLES, by="shop", missing="drop").row(), shop="7", mae=0.375, dropped=1
    )
    book.copy_worksheet(sheet).title = "June"
    book.save(path)
    with pytest.raises(duckeval.InputError, match="May, June .* --sheet"):
        duckeval.regression_metrics(path, **ROLES)
    assert duckeval.regression_metrics(path, **ROLES, sheet="June", missing="drop")["rows"] == [2]


@pytest.mark.parametrize(
    ("content", "arguments", "mae"),
    [
        ('y,guess,ids\n1.250,2.125,"1,2"\n', {}, 0.875),
        ("y,guess,note\n1,2,part\n3,5,none\n9,9,total\n", {}, 1),
        (CLEAN + "Total,998.75,998.75\n", {"where": "town <> 'Total'"}, MAE),
        ("y,guess,g\n1,2,10%\n3,5,20%\n", {"where": "g = '10%'"}, 1),
        ("y, guess, g\n1, 2, a\n3, 5, b\n", {"where": "g = 'b'"}, 2),
        ("y,guess,t\n1,2,01/02/2024\n3,5,02/04/2024\n", {"where": "month(t) = 2", "date_format": "%m/%d/%Y"}, 2),
        ("y,guess,g\n" + "1,2,a\n" * 60_000 + "1,2,a \n", {"by": "g"}, 1),
    ],
    ids=range(7),
)
def test_other_columns_change_no_number(tmp_path, content, arguments, mae):
    assert_has(duckeval.regression_metrics(saved(tmp_path, content), **ROLES, **arguments).row(), mae=mae)


def test_numbers_keep_one_spelling_across_files_and_their_value_in_workbooks(tmp_path):
    saved(tmp_path, "y;guess\n1,5;2,5\n"), saved(tmp_path, "y;guess\n1.000;2.000\n", "b.csv")
    assert_has(duckeval.regression_metrics(tmp_path / "*.csv", **ROLES).row(), mae=500.5)
    assert_has(duckeval.regression_metrics([tmp_path / "a.csv", tmp_path / "b.csv"], **ROLES).row(), mae=500.5)
    pd.DataFrame({"y": [1.234], "guess": ["1,5"]}).to_excel(tmp_path / "a.xlsx", index=False)
    assert_has(duckeval.regression_metrics(tmp_path / "a.xlsx", **ROLES, decimal=",").row(), mae=0.266)


def test_labels_that_are_punctuation_are_rows(tmp_path):
    assert duckeval.classification_metrics(saved(tmp_path, "y\tguess\na\ta\n,\t,\n;\t|\n"), **ROLES)["rows"] == [3]

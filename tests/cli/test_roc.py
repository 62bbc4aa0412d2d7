import json

import pytest

from tests.stats.test_roc import LESSON
from tests.support.command import sandik


@pytest.fixture
def lesson(tmp_path):
    file = tmp_path / "lesson.csv"
    file.write_text("score,outcome\n" + "".join(f"{s},{o}\n" for s, o in zip(*LESSON, strict=True)))
    return file


def test_costs_choose_the_lessons_threshold(lesson):
    answer = json.loads(sandik("roc", lesson, "--miss-cost", 3, "--json").stdout)
    assert answer["auc"] == pytest.approx(42 / 51)
    assert answer["points"][7].items() >= {"threshold": 75, "tp": 3, "fp": 5, "tn": 12, "fn": 0}.items()
    assert (answer["best"]["threshold"], answer["best"]["cost"]) == (75, 5)


def test_no_alarm_is_a_null_threshold(lesson):
    assert json.loads(sandik("roc", lesson, "--json").stdout)["best"]["threshold"] is None


def test_teams_choose_the_threshold_in_the_printed_table(lesson):
    assert (
        "alarm at 83 or more. Caught 2, missed 1, false alarms 3"
        in sandik("roc", lesson, "--teams", 5).stdout
    )


@pytest.mark.parametrize(
    ("rows", "message"),
    [("1,1\n2,1\n", "no row has the outcome 0"), ("1,1\nhigh,0\n", "row 3, column “score”")],
)
def test_a_bad_table_is_explained(tmp_path, rows, message):
    (tmp_path / "bad.csv").write_text("score,outcome\n" + rows)
    done = sandik("roc", tmp_path / "bad.csv", "--json")
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_a_long_curve_is_printed_whole_and_in_order(tmp_path):
    (tmp_path / "long.csv").write_text("score,outcome\n" + "".join(f"{n},{n % 2}\n" for n in range(1_234)))
    points = json.loads(sandik("roc", tmp_path / "long.csv", "--json").stdout)["points"]
    assert [(point["threshold"], point["tp"] + point["fp"]) for point in points] == [
        (1_234 - alarms, alarms) for alarms in range(1, 1_235)
    ]

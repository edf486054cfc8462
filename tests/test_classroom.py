"""Copying the course, refusing to start, and marking the lessons' exercises."""

import re
import socket
import sys

import nbformat
import numpy as np
import pytest

from cnm_bn.classroom.launch import copy_course, course_folder, open_classroom
from cnm_bn.classroom.questions import QUESTIONS, check

LESSONS = sorted(course_folder().glob("classroom/*_lesson_*.ipynb"))


def test_copying_again_keeps_edits_and_restores_what_is_missing(tmp_path):
    copied = copy_course(tmp_path)
    edited, lost = (tmp_path / "classroom" / lesson.name for lesson in LESSONS)
    assert {edited, lost} <= set(copied)
    edited.write_text("my answers")
    lost.unlink()
    assert copy_course(tmp_path) == [lost]
    assert edited.read_text() == "my answers" and lost.read_bytes() == LESSONS[1].read_bytes()


def test_a_missing_extra_is_named_before_anything_is_copied(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "jupyterlab", None)
    with pytest.raises(
        ValueError, match=r"jupyterlab.*pip install ipywidgets jupyterlab voila"
    ):
        open_classroom(tmp_path / "course")
    assert not (tmp_path / "course").exists()


def test_a_port_in_use_is_refused(tmp_path):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(ValueError, match="port"),
    ):
        open_classroom(tmp_path, port=taken.getsockname()[1])


def test_each_question_is_asked_once_and_has_a_folded_solution():
    cells = [cell for lesson in LESSONS for cell in nbformat.read(lesson, 4).cells]
    asked, solved = [], []
    for cell in (cell for cell in cells if cell.cell_type == "code"):
        folded = cell.metadata.get("jupyter", {}).get("source_hidden")
        (solved if folded else asked).extend(re.findall(r'check\(\s*"(.*?)"', cell.source))
    assert asked == solved and sorted(asked) == sorted(QUESTIONS)


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_fills_ninety_minutes(lesson):
    assert sum(map(int, re.findall(r"\((\d+) minutes\)", lesson.read_text("utf-8")))) == 90


@pytest.mark.parametrize("answer", [None, "seven", -99, [], np.arange(3), {"a": 1}, print])
def test_a_wrong_answer_of_any_type_gets_advice(answer):
    for name in ("S1 for D1", "survivors", "who wins", "a wet day", "accumulator"):
        assert check(name, answer).word == "Not yet"


def test_a_wrong_function_is_shown_the_trial_it_fails():
    verdict = check(
        "structural difference", lambda first, second: len(set(first) - set(second))
    )
    assert not verdict and "returned 0" in verdict.remark
    assert "ZeroDivisionError" in check("accumulator", lambda matches, hits: 1 / 0).remark


def test_an_answer_stays_text_in_the_verdict():
    assert "<script>" not in check("accumulator", lambda *_: "<script>")._repr_html_()

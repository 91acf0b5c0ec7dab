import numpy as np
import pandas as pd
import pytest

from ancestra.book.build import build_book
from ancestra.core.errors import InputError
from ancestra.experiments.adaptive import RIGHT, WRONG, Labels, unforeseen_conditions
from tests.helpers import text_of


def test_wrong_labels_come_from_both_groups():
    exposed = np.array([1, 0, 0, 0, 1, 0, 1, 1, 0, 0], bool)
    labels = Labels.of(exposed, 4, 2).exposures
    wrong = np.not_equal(labels[RIGHT], labels[WRONG])
    assert (wrong[exposed].sum(), wrong[~exposed].sum()) == (2, 2)


def test_the_further_patterns_are_equally_strong(consortium):
    sizes = [np.linalg.norm(x.by_study) for x in unforeseen_conditions(consortium, [0.1])]
    assert sizes == pytest.approx([0.2] * 4)


def test_the_chapter_with_unusual_values(tmp_path):
    values = {
        "clusters": "{A: [YRI, GWD, LWK], B: [FIN, IBS]}",
        "exposed": "FIN,LWK",
        "affected_cluster": "B",
        "graded_effects": "0.2,-0.1",
        "effects": "0.25",
        "n_people": 200,
        "null_tests": 2000,
        "alpha": 0.01,
        "replicates": 20,
        "tail_draws": 5000,
    }
    with pytest.raises(InputError, match="5 studies allow n_axes up to 1"):
        build_book(tmp_path, chapters=["adaptive"], parameters=values)
    index = build_book(
        tmp_path, chapters=["adaptive"], parameters=values | {"n_axes": 1}, threads=1
    )
    gaps = pd.read_table(tmp_path / "results" / "adaptive" / "shortfalls.tsv")
    rivals = gaps[gaps.approach.isin(["crude", "two-stage"])]
    assert (rivals.groupby(["kind", "scenario", "effect"]).shortfall.min() == 0).all()
    assert "have 4 of the 5 studies reversed" in text_of(index.with_name("adaptive.html"))

from fractions import Fraction

import numpy as np
import pytest

import svm_qp as svm
from svm_qp.data.conventions import as_convention
from svm_qp.data.radicals import show_root, split_root, tex_root

ODD = svm.Convention("w-t", half=False, margin="full", radial="sigma")


def test_words_and_tables_name_the_same_convention():
    table = {"symbols": "w-t", "half": False, "margin": "full", "radial": "sigma"}
    assert as_convention("w-t, no-half,full sigma") == as_convention(table) == ODD
    assert as_convention(None) == svm.Convention()


@pytest.mark.parametrize("given", ["w-c", {"half": "no"}, {"half": 1}, {"sign": 1}, 3, "w-b,w-t"])
def test_an_unknown_or_contradictory_convention_is_refused(given):
    with pytest.raises(svm.InputError, match="convention"):
        as_convention(given)


@pytest.mark.parametrize(
    ("quantity", "stated"),
    [
        ("beta", 3),
        ("slack", 3),
        ("beta0", -3),
        ("alpha", 6),
        ("cost", 6),
        ("objective", 6),
        ("margin", 6),
    ],
)
def test_numbers_change_with_the_symbols_and_back(quantity, stated):
    assert ODD.state(quantity, [3]) == (stated,)
    assert ODD.read(quantity, Fraction(stated)) == 3
    assert ODD.read(quantity, np.array([stated], dtype=float)).dtype == float
    assert svm.Convention().state(quantity, 3) == 3


def test_a_threshold_turns_the_interval_round():
    assert ODD.state_interval((1, 2)) == (-2, -1)


@pytest.mark.parametrize(
    ("square", "text"),
    [
        ("1/8", "√2/4"),
        ("2", "√2"),
        ("9/4", "3/2"),
        ("0", "0"),
        ("27/5", "3√15/5"),
        ("1/10000019", "0.000316227"),
    ],
)
def test_roots_are_written_in_lowest_terms(square, text):
    assert show_root(Fraction(square)) == text


def test_every_radical_squares_to_its_fraction():
    for square in (Fraction(top, bottom) for top in range(1, 40) for bottom in range(1, 40)):
        factor, radicand = split_root(square)
        assert factor**2 * radicand == square
        assert all(radicand % (side * side) for side in range(2, 40))


def test_a_huge_integer_is_not_factored():
    assert tex_root(Fraction(10**60 + 7)) == r"1 \times 10^{30}"

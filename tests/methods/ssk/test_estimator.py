import doctest

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import landuse_core as lu
from landuse_core.methods.ssk import estimator
from tests.methods.ssk.plain import blobs


@parametrize_with_checks(
    [lu.SSKClassifier()],
    expected_failed_checks=lambda _: {"check_classifiers_classes": "-1 marks an unlabelled row"},
)
def test_scikit_learns_contract(estimator, check):
    check(estimator)


def test_the_example_in_the_docstring():
    assert doctest.testmod(estimator) == (0, 2)


@pytest.mark.parametrize("dtype", [object, None])
def test_class_names_in_a_pipeline(dtype):
    y = np.array(["home", -1, -1, "work"], dtype)
    model = make_pipeline(StandardScaler(), lu.SSKClassifier()).fit([[0], [1], [8], [9]], y)
    assert list(model[-1].transduction_) == ["home", "home", "work", "work"]
    assert list(model.predict([[10], [-1]])) == ["work", "home"]


def test_one_seed_labels_everything():
    X, *_ = blobs(100, 3)
    model = lu.SSKClassifier().fit(X, np.where(np.arange(100) == 40, 5, -1))
    assert set(model.transduction_) == {5}
    assert model.n_iter_ == 20


def test_fitting_leaves_the_input_alone():
    X, y, centres, _ = blobs(100, 3)
    before = X.copy(), y.copy()
    lu.SSKClassifier().fit(X, y, centres, sizes=(200, 200))
    assert (before[0] == X).all()
    assert (before[1] == y).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda a: {**a, "y": np.full(100, -1)}, "at least one"),
        (lambda a: {**a, "sizes": None}, "both centres"),
        (lambda a: {**a, "centres": a["centres"][1:]}, "100 cells"),
        (lambda a: {**a, "sizes": (0, 200)}, "above 0"),
        (lambda a: {**a, "centres": a["centres"] / 111_000}, "not degrees"),
    ],
)
def test_bad_input_names_its_cause(change, message):
    arguments = dict(zip(["X", "y", "centres", "sizes"], blobs(100, 3), strict=True))
    with pytest.raises(lu.InputError, match=message):
        lu.SSKClassifier().fit(**change(arguments))


def test_sigma_is_checked():
    with pytest.raises(lu.InputError, match="sigma"):
        lu.SSKClassifier(sigma=0.6).fit([[0], [1]], [0, -1])

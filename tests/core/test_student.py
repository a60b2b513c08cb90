import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats as reference

from benchctl.analysis.student import critical_t, two_sided_p

DEGREES = st.floats(1, 50) | st.floats(1, 1e6)


@settings(max_examples=500)
@given(st.floats(-40, 40) | st.floats(-1e9, 1e9), DEGREES)
def test_p_agrees_with_scipy(t, df):
    expected = 2 * reference.t.sf(abs(t), df)
    assert two_sided_p(t, df) == pytest.approx(expected, rel=1e-7, abs=1e-290)


@settings(max_examples=300)
@given(st.floats(0.5, 0.999999), DEGREES)
def test_the_critical_value_agrees_with_scipy(confidence, df):
    expected = reference.t.isf((1 - confidence) / 2, df)
    assert critical_t(confidence, df) == pytest.approx(expected, rel=1e-7)

import numpy as np
import pytest

import mavloom


def test_the_spectrums_arrays_peak_where_it_says(shared):
    found = mavloom.spectrum(shared / "ardupilot/more-flights/copter-spectrum.bin")
    peak = found.peaks[0]
    spectrum = found.spectra[peak.spectrum]
    assert spectrum.density.shape == (3, len(spectrum.hz))
    above_motion = spectrum.hz > 20
    density = spectrum.density["xyz".index(peak.axis)][above_motion]
    assert spectrum.hz[above_motion][density.argmax()] == pytest.approx(peak.hz, abs=2)
    assert f"{peak.hz:.0f}" in str(found)


def test_the_responses_curve_peaks_where_it_says(shared):
    found = mavloom.response(shared / "ardupilot/more-flights/copter-steps.bin")
    roll = found.axes[0]
    assert roll.axis == "roll"
    assert roll.curve.value.max() == roll.peak
    assert roll.curve.time_s[np.argmax(roll.curve.value >= 0.9)] == pytest.approx(
        roll.rise_s, abs=0.01
    )
    assert "Rise" in str(found)


def test_a_log_that_supports_neither_says_why(crash):
    tlog = crash.with_suffix(".tlog")
    spectra, responses = mavloom.spectrum(tlog), mavloom.response(tlog)
    assert (spectra.spectra, responses.axes) == ([], [])
    assert spectra.limitation
    assert responses.refused[0].reason


@pytest.mark.parametrize("measure", [mavloom.spectrum, mavloom.response])
@pytest.mark.parametrize("scope", [{"flight": 1}, {"flight": -1}, {"span": (30, 20)}])
def test_refuses_a_scope_that_the_log_lacks(crash, measure, scope):
    with pytest.raises(mavloom.Error, match=r"flight|span|time"):
        measure(crash, **scope)

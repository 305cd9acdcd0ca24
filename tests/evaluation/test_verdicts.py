"""The papers' questions, tested on simulated data with known effects in both directions."""

import numpy as np
import pytest

import mmre
from mmre.evaluation.questions.mmre_validity import (
    answer_aims,
    answer_mmre_incentive,
    answer_size_dependence,
    describe_mmre,
)
from mmre.evaluation.questions.size_model import describe_model
from mmre.findings import verdicts
from mmre.findings.wording import percent

SIZE_QUANTILES = np.linspace(0, 1, 3000)


def simulate_errors_by_size(sigma):
    """Return estimates from 1 to 100, and actuals whose log error has each row's `sigma`."""
    estimate = 100 ** np.linspace(0, 1, len(sigma))
    return {
        "estimate": estimate,
        "actual": estimate * np.random.default_rng(0).lognormal(0, sigma),
    }


@pytest.mark.parametrize(
    ("sigma", "expected_text"),
    [
        (0.1 + 0.5 * SIZE_QUANTILES, "MRE rises with"),
        (0.6 - 0.5 * SIZE_QUANTILES, "MRE falls with"),
        (0.1 + abs(SIZE_QUANTILES - 0.5), "MRE is uneven: higher for both small and large"),
        (0.6 - abs(SIZE_QUANTILES - 0.5), "MRE is uneven: lower for both small and large"),
        (np.full(3000, 0.4), "MRE is about the same"),
        (np.full(30, 0.4), "Too little evidence"),
    ],
    ids=["rises", "falls", "U", "hump", "flat", "undecided"],
)
def test_answer_size_dependence_matches_simulated_trend(sigma, expected_text, analyze_table):
    (text,) = answer_size_dependence(analyze_table(simulate_errors_by_size(sigma))).lines
    assert expected_text in text and "in the smallest fifth" in text


@pytest.mark.parametrize(
    ("shift", "expected_aim", "expected_incentive"),
    [
        (-1, "are not medians or means. The errors do not show", "but that could be chance"),
        (0, "could be medians, but not means", "would reward lower estimates."),
        (0.5, "could be means, but not modes or medians", "would reward lower estimates."),
        (-3, "are not medians or means", "would reward higher estimates."),
    ],
)
def test_answer_aims_and_incentive_for_lognormal_errors(
    shift, expected_aim, expected_incentive, simulate_estimates, analyze_table
):
    data = simulate_estimates(2000, sigma=0.6, seed=1)
    analysis = analyze_table(data | {"estimate": data["estimate"] * np.exp(shift * 0.6**2)})
    assert expected_aim in answer_aims(analysis).headline
    assert expected_incentive in answer_mmre_incentive(analysis).headline


def test_answer_aims_accepts_modes_when_mmre_rewards_lower_estimates(
    simulate_estimates, analyze_table
):
    data = simulate_estimates(1500, sigma=1.2)
    data["actual"][:500] = data["estimate"][:500]
    analysis = analyze_table(data)
    assert answer_aims(analysis).headline.startswith("They could be modes")
    assert answer_mmre_incentive(analysis).headline.startswith("MMRE would reward lower")


def test_evaluation_mmre_matches_scores_with_unequal_repeats(simulate_estimates, analyze_table):
    project = np.repeat(np.arange(20), np.arange(1, 21))
    data = {name: column[project] for name, column in simulate_estimates(20).items()}
    analysis = analyze_table(data | {"project": project}, group="project", id="none")
    (evaluation,) = analysis.featured_evaluations
    assert evaluation.scores.projects == 20
    assert evaluation.mmre == pytest.approx(evaluation.scores["mmre"].value)


def test_answer_size_dependence_names_outlier(simulate_estimates, analyze_table):
    data = simulate_estimates(60) | {"key": [f"T-{row}" for row in range(60)]}
    assert "Check" not in answer_size_dependence(analyze_table(data, id="key")).lines[0]
    data["actual"][7] /= 1000
    assert (
        "Check T-7, which alone" in answer_size_dependence(analyze_table(data, id="key")).lines[0]
    )


@pytest.mark.parametrize(
    ("t_value", "expected_text"),
    [(3, "significant, rising"), (-3, "significant, falling"), (1, "not significant")],
)
def test_t_verdict_significance_and_direction(t_value, expected_text):
    assert verdicts.t_verdict(t_value) == expected_text


def test_describe_mmre_flags_value_above_one():
    assert "worse" in describe_mmre(1.2) and "worse" not in describe_mmre(0.8)


@pytest.mark.parametrize(
    ("share", "expected_text"),
    [(0, "0%"), (0.001, "under 1%"), (0.999, "over 99%"), (1 - 1e-16, "100%")],
)
def test_percent_does_not_round_to_0_or_100(share, expected_text):
    assert percent(share) == expected_text


def test_describe_model_uses_catalogue_captions(public_paths):
    projects = mmre.load("albrecht")
    fit = mmre.fit_loglinear(actual=projects.actual, size=projects.sizes)
    assert "(Adjusted function points to the power 1.49)" in describe_model(fit, projects.captions)

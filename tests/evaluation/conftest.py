import pandas as pd
import pytest

import mmre
from mmre.evaluation.analysis import create_analysis


@pytest.fixture(scope="session")
def analyze_table():
    """A function that loads `columns` with the read `options`, and returns their `Analysis`."""

    def analyze_columns(columns, measure=None, **options):
        return create_analysis(mmre.load(pd.DataFrame(columns), **options), measure=measure)

    return analyze_columns

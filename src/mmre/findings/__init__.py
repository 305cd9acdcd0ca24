"""Formatting and conclusions that several commands and the notebooks share.

- `wording` formats numbers, lists and names.
- `provenance` describes the input data, the version and the seed of a result.
- `verdicts` describes the tests of MRE against size, and `pooling` combines them across data sets.
- `requirements` checks whether the papers' methods apply to a data set.
- `influence` reports a result that depends on a single row.
"""

lazy from mmre.findings.influence import describe_influential_row, is_influential
lazy from mmre.findings.requirements import get_unmet_model_requirement, get_unmet_size_requirement

__all__ = [
    "describe_influential_row",
    "get_unmet_model_requirement",
    "get_unmet_size_requirement",
    "is_influential",
]

"""Compute a study's `results.json`, and each data set's table of predictions and residuals."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from mmre.data import Projects
from mmre.findings.pooling import DatasetSizeAnalysis, overview
from mmre.findings.wording import title
from mmre.statistics import META_ANALYSIS_METHOD, pool_ratios


def build_predictions_table(projects: Projects) -> pd.DataFrame | None:
    """Tabulate each row's prediction, residual and MRE, for the size model and each estimate.

    Parameters
    ----------
    projects
        One data set.

    Returns
    -------
    DataFrame or None
        One row per project, indexed by label. A residual is ln(actual / prediction), or NaN if
        the prediction is not positive. None if there is neither a size model nor an estimate.
    """
    size_analysis = DatasetSizeAnalysis(projects)
    predictions_by_name = {
        f"estimate ({name})": estimate for name, estimate in projects.estimates.items()
    }
    if size_analysis.size_model:
        predictions_by_name = {"predicted": size_analysis.predictions} | predictions_by_name
    if not predictions_by_name:
        return None
    actual = projects.actual
    columns = {"actual": actual} | {f"size ({name})": size for name, size in projects.sizes.items()}
    for column_name, predicted in predictions_by_name.items():
        suffix = column_name.removeprefix("predicted").removeprefix("estimate")
        columns[column_name] = predicted
        columns[f"residual{suffix}"] = np.log(actual / predicted.where(predicted > 0))
        columns[f"mre{suffix}"] = (actual - predicted).abs() / actual
    table = pd.DataFrame(columns).set_index(projects.labels)
    return table.assign(data="simulated") if projects.simulated else table


def _serialize_dataset_results(
    projects: Projects, overview_row: Mapping[str, Any]
) -> dict[str, Any]:
    """Return one data set's entry in `results.json`, given its row of the pooling overview."""
    size_dependence = DatasetSizeAnalysis(projects).size_dependence_result
    serialized_size_dependence = None
    if size_dependence:
        serialized_size_dependence = asdict(replace(size_dependence, park_t=overview_row["park_t"]))
    copied_keys = ("rows", "kind", "predictor", "mmre", "ols_t", "park_t")
    return {
        "title": projects.name,
        "simulated": projects.simulated,
        **{key: overview_row[key] for key in copied_keys},
        "size_dependence": serialized_size_dependence,
    }


def serialize_study_results(projects_by_key: Mapping[str, Projects]) -> dict[str, Any]:
    """Test each data set for size dependence, and pool the comparable ones by meta-analysis.

    Parameters
    ----------
    projects_by_key
        The study's data sets, by their keys in its cards.

    Returns
    -------
    dict
        The keys "datasets", "pooled", "pools" and "cautions" of `results.json`. "pooled" is the
        first of "pools". If there is no pool, its "value", "low" and "high" are None.
    """
    pooling_overview = overview(list(projects_by_key.values()))
    key_by_title = {title(projects): key for key, projects in projects_by_key.items()}
    pools = []
    for pool_label, pool_rows in pooling_overview.pools.items():
        pooled_ratio = pool_ratios(*pool_rows[["value", "low", "high"]].to_numpy().T)
        dataset_keys = [key_by_title[dataset_title] for dataset_title in pool_rows.index]
        pool_metadata = {
            "of": pool_label,
            "datasets": dataset_keys,
            "simulated": projects_by_key[dataset_keys[0]].simulated,
            "method": META_ANALYSIS_METHOD,
        }
        pools.append(asdict(pooled_ratio) | pool_metadata)
    row_by_title = pooling_overview.table.to_dict("index")
    return {
        "datasets": {
            key: _serialize_dataset_results(projects, row_by_title[title(projects)])
            for key, projects in projects_by_key.items()
        },
        "pooled": pools[0] if pools else dict.fromkeys(["value", "low", "high"]),
        "pools": pools,
        "cautions": pooling_overview.cautions,
    }

import hashlib
import re
from importlib.metadata import version

import pytest

import mmre
from mmre.data.references import extract_cited_bibtex
from mmre.evaluation import methods
from mmre.evaluation.analysis import create_analysis
from mmre.evaluation.sections import render_full_text
from mmre.evaluation.serialization import serialize_analysis
from mmre.paths import BOOK_DIRECTORY
from mmre.statistics.measures import MEASURES

# A surname and a year, as in "Efron 1987", "Wilson's (1927)" and "Langdon et al. (2016)".
CITATION_PATTERN = r"([A-Z]\w+)(?:'s| et al\.)?,? \(?((?:19|20)\d\d)\b"


def find_unresolved_citations(text):
    """Return the (author, year) citations in `text` that have no BibTeX entry."""
    entries = extract_cited_bibtex(text).split("\n}\n")
    citations = re.findall(CITATION_PATTERN, text)
    assert citations
    return [
        (author, year)
        for author, year in citations
        if not any(author in entry and year in entry for entry in entries)
    ]


@pytest.mark.parametrize("options", [{}, {"size": "Points"}, {"group": "none"}])
def test_write_report_methods_citations_have_bibtex_entries(options, tasks_csv):
    paragraph = methods.write_report_methods(create_analysis(mmre.load(tasks_csv, **options)))
    assert find_unresolved_citations(paragraph) == []


def test_manual_citations_have_bibtex_entries():
    pages = [page.read_text("utf-8") for page in (BOOK_DIRECTORY / "manual").iterdir()]
    assert find_unresolved_citations(" ".join(" ".join(pages).split())) == []


def test_extract_cited_bibtex_ignores_other_works_of_coauthors():
    assert extract_cited_bibtex("Stensrud, Foss, Kitchenham and Myrtveit (2003)").count("@") == 1


def test_serialize_analysis_includes_provenance_and_methods(tasks_csv):
    projects = mmre.load(tasks_csv)
    checksum = hashlib.sha256(tasks_csv.read_bytes()).hexdigest()
    document = serialize_analysis(create_analysis(projects))
    assert document["provenance"] == {"version": version("mmre"), "seed": 0, "sha256": checksum}
    assert {*MEASURES, "total_ratio", "size_dependence", "trend"} <= document["methods"].keys()
    full_text = " ".join(render_full_text(create_analysis(projects), width=200).split())
    assert checksum in full_text and document["methods"]["mdmre"] in full_text


def test_describe_interval_methods_flags_uninformative_upper_limit(
    simulate_estimates, analyze_table
):
    (scores,) = analyze_table(simulate_estimates(15, sigma=1)).scores.values()
    assert re.search(
        r"upper end of .*RMSE.* no useful limit", methods.describe_interval_methods([scores])
    )


def test_create_analysis_passes_bca_method_to_comparison(simulate_estimates, analyze_table):
    data = simulate_estimates(12)
    analysis = analyze_table(data | {"other": 2 * data["estimate"]}, estimate=["estimate", "other"])
    document = serialize_analysis(create_analysis(analysis.projects, method="BCa"))
    expected_rmse = mmre.score(**data, method="bca")["rmse"]
    assert document["estimates"]["estimate"]["measures"]["rmse"] == pytest.approx(
        vars(expected_rmse)
    )
    assert document["methods"]["rmse"] == "the BCa bootstrap (Efron 1987), published"

"""Link records into groups, and evaluate any linkage record by record."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grouplink.api.audit import audit as audit
    from grouplink.api.audit import audit_page as audit_page
    from grouplink.api.audit import audit_sample as audit_sample
    from grouplink.api.authors import identify_authors as identify_authors
    from grouplink.api.changes import changes as changes
    from grouplink.api.cluster import cluster as cluster
    from grouplink.api.evaluate import evaluate as evaluate
    from grouplink.api.evaluate import evaluate_by_size as evaluate_by_size
    from grouplink.api.evaluate import evaluate_intervals as evaluate_intervals
    from grouplink.api.evaluate import evaluate_links as evaluate_links
    from grouplink.api.evaluate import evaluate_records as evaluate_records
    from grouplink.api.explain import explain as explain
    from grouplink.api.init import init as init
    from grouplink.api.link import link as link
    from grouplink.api.link import link_with_model as link_with_model
    from grouplink.api.reconstitute import reconstitute as reconstitute
    from grouplink.api.review import review as review
    from grouplink.api.run import run as run
    from grouplink.api.several import link_pairs as link_pairs
    from grouplink.authors.exports import read_bibliography as read_bibliography
    from grouplink.config.load import load_config as load_config
    from grouplink.datasets.bibliography import generate_authors as generate_authors
    from grouplink.datasets.births import generate_births as generate_births
    from grouplink.datasets.censuses import generate_censuses as generate_censuses
    from grouplink.datasets.population import generate_population as generate_population
    from grouplink.errors import InputError as InputError
    from grouplink.evaluation.areas import areas as areas
    from grouplink.files.read import read_table as read_table
    from grouplink.model.saved import Model as Model

# Imported on first use: pandas and numba would otherwise slow down every command, even --help.
_PUBLIC = {
    "InputError": "errors",
    "Model": "model.saved",
    "areas": "evaluation.areas",
    "audit": "api.audit",
    "audit_page": "api.audit",
    "audit_sample": "api.audit",
    "changes": "api.changes",
    "cluster": "api.cluster",
    "evaluate": "api.evaluate",
    "evaluate_by_size": "api.evaluate",
    "evaluate_intervals": "api.evaluate",
    "evaluate_links": "api.evaluate",
    "evaluate_records": "api.evaluate",
    "explain": "api.explain",
    "generate_authors": "datasets.bibliography",
    "generate_births": "datasets.births",
    "generate_censuses": "datasets.censuses",
    "generate_population": "datasets.population",
    "identify_authors": "api.authors",
    "init": "api.init",
    "link": "api.link",
    "link_pairs": "api.several",
    "link_with_model": "api.link",
    "load_config": "config.load",
    "read_bibliography": "authors.exports",
    "read_table": "files.read",
    "reconstitute": "api.reconstitute",
    "review": "api.review",
    "run": "api.run",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'grouplink' has no attribute {name!r}")
    return getattr(import_module(f"grouplink.{_PUBLIC[name]}"), name)


def __dir__() -> list[str]:
    return __all__

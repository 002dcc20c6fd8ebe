"""Link records into groups, and evaluate any linkage record by record."""

from importlib import import_module
from typing import Any

# Imported on first use: pandas and numba would otherwise slow down every command, even --help.
_PUBLIC = {
    "InputError": "errors",
    "Model": "family.model",
    "areas": "evaluation.areas",
    "cluster": "api.cluster",
    "evaluate": "api.evaluate",
    "evaluate_by_size": "api.evaluate",
    "evaluate_intervals": "api.evaluate",
    "evaluate_records": "api.evaluate",
    "generate_authors": "datasets.bibliography",
    "generate_births": "datasets.births",
    "generate_censuses": "datasets.censuses",
    "identify_authors": "api.authors",
    "init": "api.init",
    "link": "api.link",
    "link_with_model": "api.link",
    "load_config": "config.load",
    "read_table": "files.read",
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

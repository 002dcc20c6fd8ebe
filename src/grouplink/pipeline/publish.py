"""Results leave the work folder together, once all are made, so that a failed run harms no earlier one."""

import filecmp
import json
import platform
import shutil
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path
from typing import Any

from grouplink.errors import InputError
from grouplink.files.write import atomic
from grouplink.pipeline.plan import Plan

_PACKAGES = (
    *("grouplink", "snakemake", "pandas", "numpy", "scipy", "numba", "pyarrow", "rapidfuzz"),
    *("jellyfish", "recordlinkage", "networkx", "matplotlib"),
)


def provenance(plan: Plan) -> dict[str, Any]:
    return {
        "note": plan.note,
        "config": plan.resolved(),
        "inputs": plan.inputs,
        "versions": {"python": platform.python_version(), "source": plan.version}
        | {name: version(name) for name in _PACKAGES},
        "results": plan.results,
    }


def as_json(**content: Any) -> str:
    return json.dumps(content, indent=2, ensure_ascii=False) + "\n"


def publish(plan: Plan) -> None:
    """Copy what has changed, and remove the results of the run before that this one does not make."""
    plan.check_ownership()
    inputs = {Path(name).resolve() for name in plan.inputs}
    with ExitStack() as renames:  # None happens until every copy is whole; the list of results goes first.
        for name in reversed(plan.results):
            made, result = plan.work / name, plan.out / name
            if not (result.exists() and filecmp.cmp(made, result, shallow=False)):
                result.parent.mkdir(exist_ok=True)
                try:
                    shutil.copyfile(made, renames.enter_context(atomic(result)))
                except OSError as error:  # Each pending rename would add its own name to an OSError.
                    raise InputError(f"cannot write {result}: {error.strerror}") from error
        for name in set(plan.published()) - set(plan.results):
            for path in ((folder / name).resolve() for folder in (plan.out, plan.work)):
                if path.is_relative_to(plan.out) and path not in inputs:
                    path.unlink(missing_ok=True)

"""What the Snakefile does before its rules."""

import os
import pickle
import sys
from pathlib import Path
from typing import Any

from snakemake.settings.types import ExecutionSettings

from grouplink.errors import InputError, message
from grouplink.files.write import atomic
from grouplink.pipeline.plan import Plan, make_plan

SAVED_PLAN = "grouplink.plan"


def save_plan(plan: Plan) -> None:
    """For the jobs that start in the work folder."""
    with atomic(plan.work / SAVED_PLAN) as partial:
        partial.write_bytes(pickle.dumps(plan))


def open_plan(workflow: Any) -> Plan:
    """For the Snakefile: the saved plan if this is a work folder, or else a new one."""
    if Path(SAVED_PLAN).is_file():
        plan = pickle.loads(Path(SAVED_PLAN).read_bytes())
    else:
        files, overrides = workflow.config_settings.configfiles, dict(workflow.config_settings.config)
        try:
            if len(files) > 1:
                raise InputError("give one config file")
            plan = make_plan(files[0] if files else "paper", overrides)
        except InputError as error:
            print(f"Error: {message(error, 'config')}", file=sys.stderr)
            sys.exit(2)
    return plan


def share_one_process(workflow: Any) -> None:
    """Make jobs threads of one process, which loads the libraries and the compiled code once."""
    # This is --force-use-threads, which Snakemake lets no workflow set and passes to no group of jobs.
    ExecutionSettings.use_threads = property(lambda _: True, lambda *_: None)
    # The Slurm plugin offers a job the whole node.
    if workflow.remote_exec and (share := os.environ.get("SLURM_CPUS_PER_TASK")):
        workflow.global_resources["_cores"] = int(share)

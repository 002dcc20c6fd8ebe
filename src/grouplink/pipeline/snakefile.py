"""What the Snakefile does before its rules."""

import pickle
import sys
from pathlib import Path
from typing import Any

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

"""The start of a job on a cluster's node."""

import os
import sys

_CORES = ("SLURM_CPUS_PER_TASK", "NSLOTS", "NCPUS", "LSB_DJOB_NUMPROC")


def restart_with_threads() -> None:
    """Start this job's Snakemake again, with its rules as threads and within its share of the node.

    Snakemake passes no profile to a group of jobs, so each rule would load the libraries in a process of its
    own. And the Slurm plugin offers a job the whole node.
    """
    if sys.argv[-1] != "--force-use-threads" and "slurm-jobstep" not in sys.argv:
        share = next((["--cores", os.environ[name]] for name in _CORES if os.environ.get(name)), [])
        os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:], *share, "--force-use-threads"])

#!/bin/sh
# properties = {properties}
# Only a job that succeeds leaves its mark, so a cancelled one is noticed without any accounting.
# The mark goes where the job was submitted from, which is where status.sh runs.
id=${{LSB_JOBID:-${{PBS_JOBID:-${{SLURM_JOB_ID:-$JOB_ID}}}}}}
cd "${{PBS_O_WORKDIR:-.}}" && ({exec_job}) && touch "succeeded.$id"

executor: slurm
jobs: 100
cores: 2 # the most for one submission
retries: 2 # each with twice the memory and time
latency-wait: 30
scheduler: greedy
rerun-incomplete: true
logger: [grouplink]
logger-grouplink-slurm: true
slurm-init-seconds-before-status-checks: 5
# This needs no accounting. `grouplink run` takes sacct where Slurm soon forgets a finished job.
slurm-status-command: squeue
# default-resources:
#   slurm_account: "my_project"
#   slurm_partition: "short"

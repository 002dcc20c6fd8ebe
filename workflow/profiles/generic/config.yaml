# For the scheduler whose commands are on the path. GROUPLINK_SUBMIT_OPTIONS holds its account and queue.
__use_yte__: true
__definitions__:
  - from shutil import which

executor: cluster-generic
jobs: 100
cores: 2 # the most for one submission
retries: 2 # each with twice the memory and time
latency-wait: 30
scheduler: greedy
rerun-incomplete: true
logger: [grouplink]
seconds-between-status-checks: 5
jobscript: job.sh
cluster-generic-status-cmd: status.sh

# status.sh tells the schedulers apart in the same way. Slurm may offer a bsub and a qsub, but no bqueues.
?if which("bsub") and (which("bqueues") or not which("sbatch")): # LSF
  cluster-generic-submit-cmd: >-
    mkdir -p logs; 2>>logs/scheduler.log
    sh -c 'bsub -n {threads} -R "span[hosts=1] rusage[mem={resources.mem_mb}MB]" -M {resources.mem_mb}MB
    -W {resources.runtime} -o logs/job.%J.log $GROUPLINK_SUBMIT_OPTIONS < "$0"
    | sed -n "s/^Job <\([0-9]*\)>.*/\1/p" | grep .'
  cluster-generic-cancel-cmd: bkill
?elif which("qconf"): # SGE, which counts memory by the core
  cluster-generic-submit-cmd: >-
    mkdir -p logs; 2>>logs/scheduler.log
    qsub -terse -S /bin/sh -cwd -V -j y -o logs -pe smp {threads}
    -l h_rt=$(({resources.runtime} * 60)),mem_free=$(({resources.mem_mb} / {threads}))M $GROUPLINK_SUBMIT_OPTIONS
  cluster-generic-cancel-cmd: qdel
?elif which("sbatch"): # Slurm
  cluster-generic-submit-cmd: >-
    mkdir -p logs; 2>>logs/scheduler.log
    sbatch --parsable -c {threads} --mem {resources.mem_mb} -t {resources.runtime} -o logs/job.%j.log
    $GROUPLINK_SUBMIT_OPTIONS
  cluster-generic-cancel-cmd: scancel
?else: # PBS
  cluster-generic-submit-cmd: >-
    mkdir -p logs; 2>>logs/scheduler.log
    qsub -S /bin/sh -V -j oe -o logs -l select=1:ncpus={threads}:mem={resources.mem_mb}mb
    -l walltime=$(({resources.runtime} * 60)) $GROUPLINK_SUBMIT_OPTIONS
  cluster-generic-cancel-cmd: qdel

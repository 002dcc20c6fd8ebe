#!/bin/sh
# Tell Snakemake whether the job with this id is running, has succeeded or has failed.
id=${1%%;*}
case $1 in *\;*) cluster=${1#*;} ;; esac
trap 'echo running; exit' INT TERM # Snakemake has the signal too, and needs an answer to go on.
has() { command -v "$1" >/dev/null; }

# Each of these prints the job's state, or nothing if it has ended, and fails if there is no answer.
lsf() {
    said=$(bjobs -noheader -o stat "$id" 2>&1)
    case $?$said in
    *"not found"* | 0*DONE* | 0*EXIT*) ;;
    0*) echo "$said" ;;
    *) false ;;
    esac
}
sge() {
    said=$(qstat -u "$(id -un)") || return
    state=$(echo "$said" | awk -v id="$id" '$1 == id { print $5 }')
    case $state in
    *E*) # It would stay in the queue for ever.
        qstat -j "$id" | grep '^error reason' >>logs/scheduler.log
        qdel "$id" >/dev/null
        ;;
    qw)
        qalter -w v "$id" 2>&1 | grep -q "no suitable queues" &&
            state="qw, and no open queue suits it: check --cores and the queue's name"
        echo "$state"
        ;;
    *) echo "$state" ;;
    esac
}
slurm() {
    said=$(squeue --all --noheader --user "$(id -un)" ${cluster:+--clusters "$cluster"} --format '%i %T (%r)') || return
    echo "$said" | sed -n "s/ (None)//; s/^$id //p"
}
pbs() {
    said=$(qstat "$id" 2>&1)
    case $?$said in
    *"Unknown Job"* | *"has finished"*) ;;
    0*) echo "$said" | awk 'END { if ($5 !~ /^[CF]$/) print "state", $5 }' ;;
    *) false ;;
    esac
}

if has bsub && { has bqueues || ! has sbatch; }; then ask=lsf
elif has qconf; then ask=sge
elif has sbatch; then ask=slurm
else ask=pbs
fi

# A shared disk may show the mark late.
for pause in 2 5 0; do
    state=$($ask 2>/dev/null) || state="unknown, as the scheduler does not answer"
    if [ -n "$state" ]; then
        [ "$state" = "$(cat "state.$id" 2>/dev/null)" ] || echo "Job $id: $state" >&2
        echo "$state" >"state.$id"
        echo running
        exit
    fi
    rm -f "state.$id"
    rm "succeeded.$id" 2>/dev/null && echo success && exit
    sleep $pause
done
echo "Job $id: failed or was cancelled" >&2
echo failed

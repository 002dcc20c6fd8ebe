#!/usr/bin/env bash
# Run a command against a throw-away one-node Grid Engine in private namespaces (needs root).
# It has the parallel environment smp, and the queue all.q, whose shell is csh as it is upstream.
set -euo pipefail
if [[ -z ${SGE_DEBS:-} ]]; then
    SGE_DEBS=$("$(dirname "$0")/unpack.sh" sge gridengine-master gridengine-exec gridengine-client tcsh)
    export SGE_DEBS
    exec unshare --net --mount --pid --kill-child --mount-proc bash "$0" "$@"
fi
ip link set lo up
ip addr add 127.0.0.2/8 dev lo

state=$(mktemp -d "${TMPDIR:-/tmp}/sge.XXXXXX")
chmod 755 "$state"
trap 'rm -rf "$state" 2>/dev/null || true' EXIT # The daemons end with the namespace.
mount -t overlay overlay -o "lowerdir=/usr:$SGE_DEBS/usr" /usr
echo "127.0.0.1 $(hostname) localhost" >"$state/hosts"
mount --bind "$state/hosts" /etc/hosts

await() {
    for _ in {1..240}; do "$@" &>/dev/null && return || sleep 0.5; done
    tail "$state"/*.log
    echo "Grid Engine did not start: $*" >&2
    exit 1
}
is_ready() { qstat -f | awk '$1 ~ /^all.q/ && NF == 5 { ready = 1 } END { exit !ready }'; }
configure() { cat >"$state/settings" && qconf "$1" "$state/settings" &>/dev/null; }

export SGE_ROOT=$state/root SGE_CELL=default SGE_QMASTER_PORT=6444 SGE_EXECD_PORT=6445
programs=/usr/lib/gridengine defaults=/usr/share/gridengine common=$SGE_ROOT/default/common
cp -a "$SGE_DEBS/var/lib/gridengine" "$SGE_ROOT"
mkdir -p "$common" "$state"/{spooldb,qmaster/job_scripts,execd}
sed "s#sgeadmin#none#; s#/var/spool/gridengine#$state#; s#ignore_fqdn.*#ignore_fqdn true#" \
    $defaults/default-bootstrap >"$common/bootstrap"
hostname >"$common/act_qmaster"
sed "s#/var/spool/gridengine#$state#; s#^min_\(.\)id.*#min_\1id 0#; s#/usr/bin/mail#/bin/true#; s#00:00:40#00:00:02#" \
    $defaults/default-configuration >"$state/conf"
$programs/spoolinit berkeleydb libspoolb "$state/spooldb" init
$programs/spooldefaults configuration "$state/conf"
$programs/spooldefaults complexes $defaults/util/resources/centry
$programs/spooldefaults usersets $defaults/util/resources/usersets
$programs/spooldefaults managers root

SGE_ND=1 $programs/sge_qmaster &>"$state/master.log" &
await qconf -sh
qconf -as "$(hostname)" &>/dev/null
configure -Ap <<'END'
pe_name smp
slots 8
user_lists NONE
xuser_lists NONE
start_proc_args NONE
stop_proc_args NONE
allocation_rule $pe_slots
control_slaves FALSE
job_is_first_task TRUE
urgency_slots min
accounting_summary FALSE
qsort_args NONE
END
qconf -sq | sed "s/^qname.*/qname all.q/; s/^hostlist.*/hostlist $(hostname)/; s/^pe_list.*/pe_list smp/
    s/^slots.*/slots 2/; s/^load_thresholds.*/load_thresholds NONE/; s#^shell .*#shell $SGE_DEBS/bin/tcsh#
    s/^shell_start_mode.*/shell_start_mode posix_compliant/" | configure -Aq
qconf -ssconf | sed 's/^schedule_interval.*/schedule_interval 0:0:1/' | configure -Msconf
SGE_ND=1 $programs/sge_execd &>"$state/node.log" &
await is_ready

GROUPLINK_TEST_SCHEDULER=sge "$@"

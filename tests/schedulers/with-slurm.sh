#!/usr/bin/env bash
# Run a command against a throw-away one-node Slurm in private namespaces (needs root).
# With ACCOUNTING=1 it has slurmdbd on MariaDB, as most real clusters do, and the accounts `history` and `12345`.
set -euo pipefail
if [[ -z ${IN_SLURM_NETNS:-} ]]; then
    if [[ -n ${ACCOUNTING:-} ]]; then
        ACCOUNTING=$("$(dirname "$0")/unpack.sh" accounting slurmdbd slurm-wlm-mysql-plugin mariadb-server-core)
    fi
    IN_SLURM_NETNS=1 exec unshare --net --mount --pid --kill-child --mount-proc bash "$0" "$@"
fi
ip link set lo up
ip addr add 127.0.0.2/8 dev lo # getaddrinfo(AI_ADDRCONFIG) needs one address besides 127.0.0.1

state=$(mktemp -d "${TMPDIR:-/tmp}/slurm.XXXXXX")
chmod 755 "$state"
mkdir "$state/ctld" "$state/spool"
node=$(hostname -s)
mount --bind "$state" /etc/slurm # the jobstep plugin drops SLURM_CONF, so use the default path
cat >/etc/slurm/slurm.conf <<CONF
ClusterName=test
SlurmctldHost=$node(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/ctld
SlurmdSpoolDir=$state/spool
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
AccountingStorageType=accounting_storage/none
MpiDefault=none
MailProg=/bin/true
MinJobAge=600
KillWait=1
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=$node NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP
CONF

trap 'rm -rf "$state" 2>/dev/null || true' EXIT # The daemons end with the namespace.

await() {
    for _ in {1..240}; do "$@" &>/dev/null && return || sleep 0.5; done
    tail "$state"/*.log
    echo "Slurm did not start: $*" >&2
    exit 1
}
is_idle() { [[ $(timeout 2 sinfo -h -o %T) == idle ]]; }
may_charge() {
    sacctmgr -i add account "$1" cluster=test
    sacctmgr -i add user root account="$1" cluster=test
    sacctmgr -nsP list user root format=account | grep -x "$1"
}
has_cluster() {
    timeout 5 sacctmgr -i add cluster test
    timeout 5 sacctmgr -nP list cluster format=cluster | grep -x test
}

mungekey --create --keyfile "$state/munge.key"
munged --foreground --key-file "$state/munge.key" --socket "$state/munge.socket" \
    --pid-file "$state/munged.pid" --seed-file "$state/munged.seed" 2>"$state/munged.log" &
await test -S "$state/munge.socket"
if [[ -n ${ACCOUNTING:-} ]]; then
    system=/usr/lib/$(uname -m)-linux-gnu
    libraries=$ACCOUNTING$system
    sed -i "s#storage/none#storage/slurmdbd\nAccountingStorageHost=127.0.0.1\nAccountingStoragePass=$state/munge.socket#" "$state/slurm.conf"
    install -m 600 /dev/stdin "$state/slurmdbd.conf" <<CONF
AuthInfo=socket=$state/munge.socket
DbdHost=localhost
DbdAddr=127.0.0.1
SlurmUser=root
PidFile=$state/slurmdbd.pid
PluginDir=$system/slurm-wlm:$libraries/slurm-wlm
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StorageUser=root
CONF
    database() {
        LD_LIBRARY_PATH=$libraries "$ACCOUNTING/usr/sbin/mariadbd" --no-defaults --user=root --basedir="$ACCOUNTING/usr" \
            --datadir="$state/db" --innodb-use-native-aio=0 --innodb-flush-log-at-trx-commit=0 "$@" &>"$state/db.log"
    }
    # Without the system's tables there are no stored procedures, and sacctmgr lists only one account.
    mkdir -p "$state/db/mysql"
    { echo "use mysql;" && cat "$ACCOUNTING/usr/share/mysql/mysql_system_tables.sql"; } | database --bootstrap
    database --socket="$state/db.socket" --bind-address=127.0.0.1 --skip-grant-tables &
    await test -S "$state/db.socket"
    LD_LIBRARY_PATH=$libraries "$ACCOUNTING/usr/sbin/slurmdbd" -D >"$state/slurmdbd.log" 2>&1 &
    await has_cluster
    await may_charge history
    await may_charge 12345
fi
slurmctld -D >"$state/slurmctld.log" 2>&1 &
slurmd -D >"$state/slurmd.log" 2>&1 &
await is_idle

GROUPLINK_TEST_SCHEDULER=slurm${ACCOUNTING:+-accounting} "$@"

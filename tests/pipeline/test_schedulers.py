"""With scripts that stand in for the schedulers' commands."""

import logging
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from snakemake.cli import parse_args, parse_config
from snakemake_interface_logger_plugins.common import LogEvent

import grouplink
from grouplink.pipeline import watch
from grouplink.pipeline.options import PROFILES, command_line

pytest.importorskip("snakemake_executor_plugin_slurm", reason="the executors are installed only on Linux")

SLURM = {"scontrol": "echo 'MinJobAge = 300 sec'", "sacctmgr": "echo history; echo 12345"}


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Leave on the path only these scripts and a few common programs."""
    monkeypatch.chdir(tmp_path)
    for name in ("sh", "bash", "awk", "sed", "grep", "cat", "rm", "id", "mkdir", "touch", "which"):
        Path(name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(tmp_path))

    def stand_in(**scripts):
        for name, script in ({"sleep": ""} | scripts).items():
            Path(name).write_text(f"#!/bin/sh\n{script}\n")
            Path(name).chmod(0o755)

    return stand_in


def value(line, option):
    return line.words[-line.words[::-1].index(option) :]


@pytest.mark.parametrize(
    ("age", "sacct", "chosen", "expected"),
    [
        (300, "true", None, "squeue"),
        (2, "true", None, "sacct"),
        (2, "true", "squeue", "squeue"),
        (300, "true", "sacct", "sacct"),
        (300, "false", "sacct", "no accounting.*use squeue"),
        (2, "false", None, "no accounting.*--profile generic"),
    ],
)
def test_slurm_is_asked_with_a_command_that_sees_jobs_end(stand_in, age, sacct, chosen, expected):
    stand_in(scontrol=f"echo 'MinJobAge = {age} sec'", sacct=sacct)
    options = ["--slurm-status-command", chosen] if chosen else []
    if " " in expected:
        with pytest.raises(grouplink.InputError, match=expected):
            command_line(None, "slurm", options)
    else:
        assert value(command_line(None, "slurm", options), "--slurm-status-command")[0] == expected


def test_the_accounts_of_a_profile_are_checked_and_stay_text(stand_in):
    stand_in(**SLURM)
    Path("own.yaml").write_text("executor: slurm\ndefault-resources: {slurm_account: 12345}")
    assert "slurm_account='12345'" in value(command_line(None, "own.yaml", []), "--default-resources")
    with pytest.raises(grouplink.InputError, match="'histroy': did you mean 'history'"):
        command_line(None, "own.yaml", ["--set-resources", "block:slurm_account=histroy"])
    stand_in(sacctmgr="false", sshare="false")
    with pytest.raises(grouplink.InputError, match="leave out slurm_account"):
        command_line(None, "own.yaml", [])


def test_no_job_asks_for_more_cores_than_a_node_has(stand_in):
    stand_in(**SLURM, sinfo='case $* in *%c*) printf "main* 4\\nmain* 6\\nbig 64\\n";; esac')
    assert value(command_line(8, "slurm", []), "--cores")[0] == "6"
    big = command_line(8, "slurm", ["--default-resources", "slurm_partition=big"])
    assert value(big, "--cores")[0] == "8"


def test_what_we_use_of_snakemake_beyond_its_command_line():
    given = parse_args(["--default-resources", "a=1", "--set-resources", "r:b='x'", "--config", "cd=1"])[1]
    assert "a=1" in given.default_resources.args and given.set_resources["r"].args == ["b='x'"]
    assert parse_config(given.config) == {"cd": 1}


def test_a_misspelt_profile_or_option_is_named():
    with pytest.raises(grouplink.InputError, match="did you mean 'slurm'"):
        grouplink.run(profile="slrum")
    with pytest.raises(grouplink.InputError, match="--no-such"):
        grouplink.run(options=["--no-such"])
    for option in ("--config", "--default-resources"):
        with pytest.raises(grouplink.InputError, match="cannot read its options"):
            grouplink.run(options=[option, "alone"])


def test_a_silent_run_says_what_it_waits_for_and_stops_if_that_is_lost(stand_in, monkeypatch, capsys):
    signals = []
    monkeypatch.setattr(os, "kill", lambda _, number: signals.append(number))
    handler = watch.LogHandler(None, watch.LogHandlerSettings(slurm=True))
    handler.close()  # The test keeps the time.
    job = {"event": LogEvent.JOB_INFO, "jobid": 1, "rule_name": "block", "local": False, "resources": {}}
    handler.emit(logging.makeLogRecord(job))
    for squeue, expected in [
        ('echo "7 PENDING (Priority)|$PWD"', "block. Slurm lists job 7 PENDING (Priority)."),
        ("false", "Slurm does not answer"),
        ("echo '8 RUNNING (None)|/elsewhere'", "Slurm lists no job of this run"),
    ]:
        assert signals == []
        stand_in(squeue=squeue)
        for _ in range(watch.LOST_TICKS + 1):
            handler.tick()
        assert expected in capsys.readouterr().err
    assert signals == [signal.SIGINT] and handler.failures.errors == [watch.LOST]


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        ({"bsub": "", "bjobs": "echo PEND"}, "running"),
        ({"bsub": "", "bjobs": "echo 'LSF is down' >&2; false"}, "running"),
        ({"bsub": "", "bjobs": "echo EXIT"}, "failed"),
        ({"bsub": "", "bjobs": "echo 'Job <7> is not found' >&2; false"}, "failed"),
        ({"bsub": "", "bjobs": "echo EXIT", "sbatch": "", "squeue": "echo 7 RUNNING"}, "running"),
        ({"sbatch": "", "squeue": "false"}, "running"),
        ({"sbatch": "", "squeue": "echo 17 RUNNING"}, "failed"),
        ({"qstat": "echo 7.pbs job ann 0 Q workq"}, "running"),
        ({"qstat": "echo 7.pbs job ann 0 C workq"}, "failed"),
        ({"qstat": "echo 'cannot connect to server' >&2; false"}, "running"),
        ({"qstat": "echo 'qstat: Unknown Job Id 7' >&2; exit 153"}, "failed"),
    ],
)
def test_a_job_has_ended_only_if_the_scheduler_says_so(stand_in, commands, expected):
    def status():
        return subprocess.check_output([PROFILES / "generic/status.sh", "7"], text=True).strip()

    stand_in(**commands)
    assert status() == expected
    Path("succeeded.7").touch()
    assert status() == {"failed": "success", "running": "running"}[expected]


@pytest.mark.parametrize("shell", ["sh", "bash"])
@pytest.mark.parametrize("job", ["true", "false", "kill $$", "sh -c 'kill -9 $$'"])
def test_only_a_job_that_succeeds_leaves_its_mark(tmp_path, shell, job):
    template = (PROFILES / "generic/job.sh").read_text()
    script = template.format(properties={}, exec_job=f"cd / && {job} && exit 0 || exit 1")
    subprocess.run([shell, "-c", script], cwd=tmp_path, env={"JOB_ID": "7", "PATH": os.environ["PATH"]})
    assert (tmp_path / "succeeded.7").exists() == (job == "true")


def test_lsf_reserves_memory_and_slurms_bsub_is_not_lsf(stand_in):
    def submit_command():
        return parse_args(["--profile", str(PROFILES / "generic")])[1].cluster_generic_submit_cmd

    stand_in(bsub='echo "$@" >asked; echo "Job <7> is submitted to queue <short>."')
    line = submit_command().format(threads=2, resources=type("Needs", (), {"mem_mb": 900, "runtime": 5}))
    assert subprocess.check_output(f"{line} bsub", shell=True) == b"7\n"
    assert "rusage[mem=900MB] -M 900MB" in Path("asked").read_text()
    stand_in(sbatch="")
    assert "sbatch" in submit_command()

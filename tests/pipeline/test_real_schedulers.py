"""`make test-schedulers` runs these once within each of the clusters that tests/schedulers starts."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import grouplink
from grouplink.pipeline.options import PROFILES
from grouplink.pipeline.plan import PROJECT

CANCELS_ITS_JOB_ONCE = """
import os, pathlib, subprocess, sys, time, networkx
def join(graph):
    if "--mode" in sys.argv:
        assert "subprocess" not in sys.argv, "the rules of a group should share one process"
        if not (mark := pathlib.Path("cancelled")).exists():
            mark.touch()
            subprocess.run("qdel $JOB_ID" if "JOB_ID" in os.environ else "scancel $SLURM_JOB_ID", shell=True)
            time.sleep(300)
    return networkx.connected_components(graph)
"""


def on(scheduler):
    absent = os.environ.get("GROUPLINK_TEST_SCHEDULER") != scheduler
    return pytest.mark.skipif(absent, reason="needs a real scheduler: make test-schedulers")


def same_as_local(config, contents):
    local = grouplink.run(config, out="local").folder
    return contents(Path("results/parish"), "*.csv") == contents(local, "*.csv")


@pytest.mark.parametrize(
    ("profile", "options", "keys"),
    [
        pytest.param("slurm", "", {}, marks=on("slurm")),
        pytest.param("../generic", "", {}, marks=on("slurm")),
        pytest.param(
            "slurm",
            "--slurm-status-command sacct --default-resources slurm_account=12345",
            {},
            marks=on("slurm-accounting"),
        ),
        pytest.param("generic", "", {"shards": 2, "methods": ["family", "cancels:join"]}, marks=on("sge")),
    ],
)
def test_the_files_are_a_local_runs_though_a_job_is_cancelled(
    configure, contents, command, profile, options, keys
):
    Path("cancels.py").write_text(CANCELS_ITS_JOB_ONCE)
    shutil.copytree(PROFILES / "generic", "../generic")
    config = configure(**{"methods": ["cancels:join"]} | keys)
    said = command("run", config, "--profile", profile, "--", *options.split(), timeout=600).stderr
    assert Path("results/parish/work/cancelled").exists() and "Trying to restart" in said
    assert same_as_local(config, contents)


@pytest.mark.parametrize(
    ("resource", "cause"),
    [
        pytest.param("slurm_account=histroy", "'histroy'.*'history'", marks=on("slurm-accounting")),
        pytest.param("slurm_partition=mian", "'mian'.*'main'", marks=on("slurm-accounting")),
        pytest.param("constraint=gpu", "scheduler said.*Invalid feature", marks=on("slurm-accounting")),
    ],
)
def test_what_slurm_refuses_is_named(configure, resource, cause):
    with pytest.raises(grouplink.InputError, match=cause):
        grouplink.run(configure(), profile="slurm", options=["--default-resources", resource])


@on("slurm")
def test_ctrl_c_cancels_the_jobs_though_the_output_is_a_pipe_that_ends_too(configure):
    line = [sys.executable, "-m", "grouplink", "run", configure(), "--profile", "slurm", "--cores", "8"]
    line += ["--", "--default-resources", "slurm_extra='--hold'"]

    def heed_ctrl_c():  # A shell's background jobs ignore it.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c) as running:
        said = ""
        while not ("SLURM jobid" in said and "%) done" in said):  # It has nothing left to do but wait.
            said += next(running.stderr)
        assert subprocess.check_output(["squeue", "--noheader", "--states=PD", "--format=%C"]) == b"2\n"
        running.stderr.close()
        running.send_signal(signal.SIGINT)
        running.wait(300)
    assert subprocess.check_output(["squeue", "--noheader", "--states=PD"]) == b""


@on("sge")
@pytest.mark.parametrize(("option", "cause"), [("-q absent", "absent"), ("-wd /absent", "can't chdir")])
def test_what_grid_engine_refuses_or_cannot_start_is_named(configure, monkeypatch, option, cause):
    monkeypatch.setenv("GROUPLINK_SUBMIT_OPTIONS", option)
    with pytest.raises(grouplink.InputError, match=f"scheduler said.*{cause}"):
        grouplink.run(configure(), profile="generic", options=["--retries", "0"])
    assert subprocess.check_output("qstat") == b""


@on("sge")
def test_plain_snakemake_waits_for_a_master_that_is_away(configure, contents):
    def await_said(words):
        while words not in Path("said").read_text():
            assert running.poll() is None, Path("said").read_text()
            time.sleep(0.2)

    line = ["timeout", "600", sys.executable, "-m", "snakemake", "-s", PROJECT / "Snakefile"]
    line += ["--configfile", configure(methods=["star"]), "--profile", PROFILES / "generic"]
    subprocess.run(["qmod", "-d", "all.q"], check=True)  # The first job stays in the queue.
    with Path("said").open("w") as said, subprocess.Popen(line, stderr=said) as running:
        await_said(": qw")
        subprocess.run(["qconf", "-km"], check=True)
        await_said("the scheduler does not answer")
        # The old master may still hold its port.
        restart = "until qstat; do /usr/lib/gridengine/sge_qmaster; sleep 2; done; qmod -e all.q"
        subprocess.run(restart, shell=True, check=True, timeout=300)
    assert running.returncode == 0 and "Trying to restart" not in Path("said").read_text()
    assert same_as_local("parish.yaml", contents)

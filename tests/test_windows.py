"""What can be imitated of Windows."""

import os
import re

from grouplink.pipeline.plan import PROJECT


def test_output_that_is_redirected_keeps_every_letter(command, tmp_path):
    (tmp_path / "Łódź.csv").write_text("record_id,cluster_id\n1,a\n2,a\n")
    windows = {"env": os.environ | {"PYTHONIOENCODING": "cp1252"}, "cwd": tmp_path, "encoding": "utf-8"}
    assert "Łódź" in command("evaluate", "Łódź.csv", "Łódź.csv", **windows).stdout


def test_no_rule_has_a_backslash_in_a_files_pattern():
    """On Windows, Snakemake turns it into a slash. A regular expression goes in `wildcard_constraints`."""
    for rules in (PROJECT / "workflow" / "rules").iterdir():
        assert re.findall(r"\{\w+,[^}\n]*\\", rules.read_text("utf-8")) == []

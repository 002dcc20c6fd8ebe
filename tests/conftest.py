import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "data" in getattr(item, "fixturenames", ()):
            item.add_marker("slow")


@pytest.fixture(scope="session")
def data():
    """The folder of reference data sets."""
    if not os.environ.get("GROUPLINK_DATA"):
        pytest.skip("set GROUPLINK_DATA to the folder of reference data sets")
    return Path(os.environ["GROUPLINK_DATA"]).resolve()


@pytest.fixture(scope="session")
def command():
    """Run `grouplink ARGUMENTS` in a process of its own and check its exit code."""

    def run(*arguments, exit_code=0, **options):
        line = [sys.executable, "-m", "grouplink", *map(str, arguments)]
        done = subprocess.run(line, capture_output=True, text=True, check=False, **options)
        assert done.returncode == exit_code, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run

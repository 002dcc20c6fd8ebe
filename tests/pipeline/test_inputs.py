import os
import time

import pytest

from grouplink.errors import InputError
from grouplink.pipeline.inputs import checksums, unchanged


@pytest.fixture
def file(tmp_path):
    (tmp_path / "a.csv").write_text("first")
    return tmp_path / "a.csv"


def test_a_file_that_was_replaced_or_removed_is_not_read(file):
    expected = checksums([file])
    for change in (lambda: file.write_text("other"), file.unlink):
        change()
        with pytest.raises(InputError, match="changed after the run started"), unchanged(expected):
            pytest.fail("the job ran")


def test_a_file_that_is_put_back_while_it_is_read_is_noticed(file):
    before = file.stat()
    with pytest.raises(InputError, match="changed after"), unchanged(checksums([file])):
        time.sleep(0.02)  # past one tick of the disk's clock
        file.write_text("other")
        file.write_text("first")
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

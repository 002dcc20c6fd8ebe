import pickle
import random
import subprocess
import sys
from importlib import import_module

import pytest

from grouplink.errors import InputError
from grouplink.pipeline.inputs import own_code
from grouplink.plugins import import_callable


def write(folder, **sources):
    for name, source in sources.items():
        (path := folder / f"{name.replace('__', '/')}.py").parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source)
    return folder


@pytest.mark.parametrize(
    "source",
    ["from parts.size import N\ndef f(): return N", "def f(): import parts.size; return parts.size.N"],
)
def test_an_edited_helper_is_noticed_and_run(tmp_path, source, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    before = own_code("own:f", write(tmp_path, own=source, parts__size="N = 1"))
    first = import_callable("own:f", tmp_path)
    assert first() == 1
    assert own_code("own:f", write(tmp_path, unrelated="")) == before
    assert import_callable("own:f", tmp_path) is first
    assert own_code("own:f", write(tmp_path, parts__size="N = 2")) != before
    assert import_callable("own:f", tmp_path)() == 2


def test_each_folder_has_its_own_modules(tmp_path, monkeypatch):
    for name in "ab":
        write(tmp_path / name, own="import aid\ndef f(): return aid.N", aid=f"N = {name!r}")
    with monkeypatch.context() as patch:
        patch.syspath_prepend(tmp_path / "a")
        assert [import_callable("own:f", tmp_path / name)() for name in "aba"] == list("aba")
    assert import_callable("own:f", tmp_path / "b")() == "b"
    with pytest.raises(InputError, match="cannot load"):
        import_callable("own:f", tmp_path)


@pytest.mark.parametrize("name", ["test", "random"])
def test_a_module_may_have_a_librarys_name(tmp_path, name):
    write(tmp_path, **{name: "import random\ndef f(): return random"})
    assert import_callable(f"{name}:f", tmp_path)() is random is sys.modules["random"]


def test_a_function_without_a_file_is_never_taken_as_unchanged(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "cell", type(sys)("cell"))
    sys.modules["cell"].f = len
    assert own_code("cell:f", tmp_path) != own_code("cell:f", tmp_path)


def test_the_users_own_imports_and_bytecode_are_left_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    monkeypatch.syspath_prepend(write(tmp_path, theirs="def f(): return 1"))
    theirs, path, bytecode = import_module("theirs"), list(sys.path), list(tmp_path.rglob("*.pyc"))
    assert import_callable("theirs:f", write(tmp_path, theirs="def f(): return 2"))() == 2
    assert sys.modules.pop("theirs") is theirs and theirs.f() == 1 and sys.path == path
    assert list(tmp_path.rglob("*.pyc")) == bytecode != []


def test_dataclasses_saved_objects_and_other_processes_work(tmp_path):
    saved = "import dataclasses\n@dataclasses.dataclass\nclass Model: size: 'int' = 3"
    own = "import pickle\ndef f(): return pickle.loads(b'csaved_model\\nModel\\n.')().size"
    function = import_callable("own:f", write(tmp_path, saved_model=saved, own=own))
    assert function() == import_callable("saved_model:Model", tmp_path)().size == 3
    line = [sys.executable, "-c", "import pickle, sys; print(pickle.load(sys.stdin.buffer)())"]
    assert subprocess.check_output(line, input=pickle.dumps(function), cwd=tmp_path) == b"3\n"

"""Running a function as a job: its files, its threads and its log."""

import logging
import pickle
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from grouplink.compiled import THREADS
from grouplink.errors import InputError, Spelling, message
from grouplink.files.write import atomic, write_table

logger = logging.getLogger("grouplink")
FAILED = "Error: "  # opens the last line of a failed job's log


def execute(
    function: Callable[..., Any], input: Any, output: Any, params: Any, threads: int, log: Any
) -> None:
    """Call `function` with a rule's named inputs and its `settings`, and save the value as its output.

    Pickles are loaded, a list of them one at a time; other inputs come as paths. Several outputs take a dict
    by their names. An output named `path` or `paths` is handed to the function to write.
    """
    THREADS.set(threads)
    arguments = {name: _load(files) for name, files in input.items()} | params.get("settings", {})
    outputs = dict(output.items())
    arguments |= {name: outputs.pop(name) for name in ("path", "paths") if name in outputs}

    job, handler = threading.get_ident(), logging.FileHandler(log[0], "w", "utf-8")
    handler.addFilter(lambda record: record.thread == job)
    handler.setFormatter(Spelling("config"))
    logger.addHandler(handler)

    def note(text: str, *values: object) -> None:
        handler.handle(logging.makeLogRecord({"msg": text, "args": values}))

    try:
        note("Running %s on %d threads with %s", function.__name__, threads, params.get("settings", {}))
        value = function(**arguments)
        for name, files in outputs.items():
            for file in [files] if isinstance(files, str) else files:
                _save(value[name] if len(outputs) > 1 else value, Path(file))
        note("Wrote %s", output)
    except (InputError, OSError) as error:
        note("%s%s", FAILED, message(error, "config"))
        raise
    except MemoryError:
        note("%sout of memory: use fewer cores, more `shards` or narrower blocking", FAILED)
        raise
    except Exception as error:
        note("%s%s%r: see %s", traceback.format_exc(), FAILED, error, Path(log[0]).absolute())
        raise
    finally:
        logger.removeHandler(handler)
        handler.close()


def _load(files: Any) -> Any:
    if not isinstance(files, str):
        return map(_load, files)
    if not files.endswith(".pkl"):
        return Path(files)
    with Path(files).open("rb") as file:
        return pickle.load(file)


def _save(value: Any, path: Path) -> None:
    if path.suffix == ".csv":
        # Rounded, so that the last bits of one machine's arithmetic do not show.
        write_table(value.round(12), path)
        return
    with atomic(path) as partial, partial.open("wb") as file:
        if path.suffix == ".pkl":
            pickle.dump(value, file, protocol=5)
        else:
            text = (
                value
                if isinstance(value, str)
                else value.latex()
                if path.suffix == ".tex"
                else value.markdown()
            )
            file.write(text.encode())

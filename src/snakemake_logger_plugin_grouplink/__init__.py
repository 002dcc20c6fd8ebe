"""Snakemake finds a logger by its package's name. This one is `--logger grouplink`."""

from grouplink.pipeline.watch import LogHandler, LogHandlerSettings

__all__ = ["LogHandler", "LogHandlerSettings"]

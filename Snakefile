# Record linkage experiments: `snakemake --cores 2 [--configfile FILE]`, or `grouplink run`.
# Rules write under results/<name>/work. The last one publishes their results together.

from grouplink.pipeline.node import restart_with_threads

if workflow.remote_exec:  # before the heavy imports
    restart_with_threads()

from grouplink.pipeline.execute import execute
from grouplink.pipeline.snakefile import open_plan, save_plan
from grouplink.pipeline.publish import as_json, provenance, publish

plan = open_plan(workflow)
cfg = plan.config


workdir: plan.work


report: "workflow/report/workflow.rst"


onstart:
    save_plan(plan)


rule publish:
    default_target: True
    input:
        plan.results,
    log:
        "logs/publish.log",
    localrule: True
    threads: 1
    resources:
        **plan.needs(),
    run:
        execute(lambda: publish(plan), input, output, params, threads, log)


rule provenance:
    output:
        json="provenance.json",
    log:
        "logs/provenance.log",
    localrule: True
    threads: 1
    resources:
        **plan.needs(),
    params:
        settings=provenance(plan),
    run:
        execute(as_json, input, output, params, threads, log)


include: f"workflow/rules/{cfg.experiment}.smk"

rule evaluate:
    input:
        truth=lambda w: data(w).file("truth"),
        sweep=lambda w: plan.sweep(w.run),
    output:
        scores="scores/{run}.pkl",
    log:
        "logs/evaluate/{run}.log",
    priority: AT_ONCE
    group:
        "cluster"
    threads: plan.threads
    resources:
        **plan.needs(kb=1, ms=0.1),
    params:
        settings=dict(mapping=cfg.mapping),
    run:
        execute(results.evaluate, input, output, params, threads, log)


rule rank_methods:
    input:
        truth="data/{dataset}/truth.pkl",
        scores=lambda w: [f"scores/{run}.pkl" for run in plan.runs_on(w.dataset)],
        sweeps=lambda w: list(map(plan.sweep, plan.runs_on(w.dataset))),
    output:
        ranks="data/{dataset}/ranks.pkl",
    log:
        "logs/rank_methods/{dataset}.log",
    group:
        "report"
    threads: plan.threads
    resources:
        **plan.needs(kb=1, ms=1, inputs=1.5),
    params:
        settings=lambda w: dict(mapping=cfg.mapping, seed=keys(w).seed, dataset=data(w).name),
        order=lambda w: dict(enumerate(plan.runs_on(w.dataset))),
    run:
        execute(results.rank, input, output, params, threads, log)


rule compare_methods:
    input:
        sweeps=lambda w: list(map(plan.sweep, plan.runs_on(w.dataset))),
    output:
        description="data/{dataset}/description.pkl",
    log:
        "logs/compare_methods/{dataset}.log",
    group:
        "report"
    threads: plan.threads
    resources:
        **plan.needs(kb=1, ms=1, inputs=1.5),
    params:
        settings=lambda w: dict(dataset=data(w).name),
        order=lambda w: dict(enumerate(plan.runs_on(w.dataset))),
    run:
        execute(results.describe, input, output, params, threads, log)

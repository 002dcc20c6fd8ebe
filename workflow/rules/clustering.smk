rule cluster:
    input:
        records=lambda w: data(w).file("records"),
        shards=lambda w: plan.runs[w.run].shards,
    output:
        sweep="sweeps/graph/{run}.pkl",
    log:
        "logs/cluster/{run}.log",
    priority: SOON
    group:
        "cluster"
    threads: plan.threads
    resources:
        **plan.needs(kb=4, ms=1, inputs=3),
    params:
        settings=lambda w: dict(
            keys=plan.runs[w.run].keys,
            thresholds=keys(w).thresholds,
            gaps=keys(w).temporal_rule,
            limit=keys(w).max_edges,
            **plan.runs[w.run].arguments,
        ),
    run:
        execute(linking.cluster, input, output, params, threads, log)


rule read_clustering:
    input:
        records=lambda w: data(w).file("records"),
    output:
        sweep="sweeps/outside/{run}.pkl",
    log:
        "logs/read_clustering/{run}.log",
    group:
        "cluster"
    threads: 1
    resources:
        **plan.needs(kb=1, ms=0.1),
    params:
        settings=lambda w: dict(keys=plan.runs[w.run].keys, **plan.runs[w.run].arguments),
    run:
        execute(reading.read_clustering, input, output, params, threads, log)


rule write_clusters:
    input:
        records=lambda w: data(w).file("records"),
        sweep=lambda w: plan.sweep(w.run),
    output:
        clusters="clusters/{run}.csv",
    log:
        "logs/write_clusters/{run}.log",
    group:
        "cluster"
    threads: 1
    resources:
        **plan.needs(kb=1, ms=0.1),
    run:
        execute(results.clusters_table, input, output, params, threads, log)

GRAPHML = {run.graphml: run for run in plan.runs.values() if run.graph}


rule build_graph:
    input:
        candidates="data/{dataset}/candidates/{blocking}.{shard}.pkl",
        comparisons="data/{dataset}/comparisons/{blocking}.{shard}.pkl",
        weights="data/{dataset}/weights/{weighting}.pkl",
    output:
        graph=bulky("data/{dataset}/graphs/{attribute_set}.{weighting}.{blocking}.{shard}.pkl"),
    log:
        "logs/build_graph/{dataset}.{attribute_set}.{weighting}.{blocking}.{shard}.log",
    priority: NEXT
    group:
        "cluster" if SMALL else None
    threads: plan.threads
    resources:
        **plan.needs(kb=10 / SHARDS, ms=0.2 / SHARDS, inputs=3),
    params:
        settings=lambda w: dict(
            attributes=keys(w).attribute_sets[w.attribute_set],
            floor=keys(w).floor,
            missing=keys(w).missing_rule,
            limit=keys(w).max_edges,
        ),
    run:
        execute(linking.graph_shard, input, output, params, threads, log)


rule export_graph:
    input:
        records=lambda w: GRAPHML[w.graph].data.file("records"),
        shards=lambda w: GRAPHML[w.graph].shards,
    output:
        path="graphs/{graph}.graphml",
    log:
        "logs/export_graph/{graph}.log",
    group:
        "cluster"
    threads: 1
    resources:
        **plan.needs(kb=4, ms=2, inputs=2.5),
    params:
        settings=lambda w: dict(limit=GRAPHML[w.graph].data.config.max_edges),
    run:
        execute(linking.export_graph, input, output, params, threads, log)

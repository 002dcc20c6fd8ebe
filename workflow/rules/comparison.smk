rule compare:
    input:
        records="data/{dataset}/records.pkl",
        candidates="data/{dataset}/candidates/{blocking}.{shard}.pkl",
    output:
        comparisons=bulky("data/{dataset}/comparisons/{blocking}.{shard}.pkl"),
    log:
        "logs/compare/{dataset}.{blocking}.{shard}.log",
    priority: NEXT
    group:
        PAIRS_GROUP
    threads: max(plan.threads, 2)
    resources:
        **plan.needs(kb=0.3 + 15 / SHARDS, ms=1 / SHARDS, inputs=4),
    params:
        settings=lambda w: dict(
            attributes=data(w).compared,
            comparators=keys(w).comparators,
            folder=cfg.folder,
            code=data(w).code.comparators,
        ),
    run:
        execute(linking.compare_pairs, input, output, params, threads, log)


rule estimate_weights:
    input:
        unpack(lambda w: truth_if(w, w.weighting == "from_truth")),
        records="data/{dataset}/records.pkl",
    output:
        weights="data/{dataset}/weights/{weighting}.pkl",
    log:
        "logs/estimate_weights/{dataset}.{weighting}.log",
    priority: NEXT
    group:
        "read" if PAIRS_GROUP == "read" else None
    threads: plan.threads
    resources:
        **plan.needs(kb=1, ms=0.2),
    params:
        settings=lambda w: dict(
            weighting=w.weighting,
            attributes=data(w).compared,
            dataset=data(w).name,
            **data(w).weighing(w.weighting),
        ),
    run:
        execute(linking.estimate_weights, input, output, params, threads, log)

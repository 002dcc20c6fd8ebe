rule block:
    input:
        records="data/{dataset}/records.pkl",
    output:
        candidates=bulky("data/{dataset}/candidates/{blocking}.{shard}.pkl"),
    log:
        "logs/block/{dataset}.{blocking}.{shard}.log",
    group:
        PAIRS_GROUP
    threads: max(plan.threads, 2)
    resources:
        **plan.needs(kb=0.5 + 4 / SHARDS, ms=0.1),
    params:
        settings=lambda w: dict(
            passes=keys(w).blocking[w.blocking],
            within=keys(w).within,
            across=data(w).across,
            shard=(int(w.shard), keys(w).shards),
            limit=keys(w).max_pairs,
            folder=cfg.folder,
            code=data(w).code.blockers,
        ),
    run:
        execute(linking.block_pairs, input, output, params, threads, log)


rule measure_blocking:
    input:
        unpack(lambda w: truth_if(w, data(w).has_truth)),
        records="data/{dataset}/records.pkl",
        candidates=lambda w: data(w).shards(f"candidates/{w.blocking}"),
    output:
        quality="data/{dataset}/blocking/{blocking}.pkl",
    log:
        "logs/measure_blocking/{dataset}.{blocking}.log",
    priority: AT_ONCE
    group:
        "report"
    threads: 1
    resources:
        **plan.needs(kb=0.3 + 4 / SHARDS, ms=0.1),
    params:
        settings=lambda w: dict(blocking=w.blocking, dataset=data(w).name, across=data(w).across),
    run:
        execute(results.measure_blocking, input, output, params, threads, log)

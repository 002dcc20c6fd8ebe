rule learn_family:
    input:
        records="data/{dataset}/records.pkl",
    output:
        model="data/{dataset}/family/{attribute_set}.json",
    log:
        "logs/learn_family/{dataset}.{attribute_set}.log",
    priority: SOON
    group:
        "cluster" if SMALL else None
    threads: plan.threads
    resources:
        **plan.needs(kb=1, ms=0.1),
    params:
        settings=lambda w: dict(
            attributes=keys(w).attribute_sets[w.attribute_set],
            comparators=keys(w).comparators,
            siblings=bool(keys(w).temporal_rule),
            within=keys(w).within,
        ),
    run:
        execute(linking.learn_family, input, output, params, threads, log)


rule assign_family:
    input:
        records="data/{dataset}/records.pkl",
        model="data/{dataset}/family/{attribute_set}.json",
    output:
        labels="data/{dataset}/family/{attribute_set}.{shard}.pkl",
    log:
        "logs/assign_family/{dataset}.{attribute_set}.{shard}.log",
    priority: SOON
    group:
        "cluster" if SMALL else None
    threads: plan.threads
    resources:
        **plan.needs(kb=0.5 + 4 / SHARDS, ms=2 / SHARDS),
    params:
        settings=lambda w: dict(
            within=keys(w).within,
            gaps=keys(w).temporal_rule if keys(w).hard_rule else (),
            shard=(int(w.shard), keys(w).shards),
        ),
    run:
        execute(linking.assign_family, input, output, params, threads, log)


rule gather_family:
    input:
        shards=lambda w: data(w).shards("family/{attribute_set}".format(**plan.runs[w.run].keys)),
    output:
        sweep="sweeps/family/{run}.pkl",
    log:
        "logs/gather_family/{run}.log",
    priority: AT_ONCE
    group:
        "cluster"
    threads: 1
    resources:
        **plan.needs(kb=0.1),
    params:
        settings=lambda w: dict(keys=plan.runs[w.run].keys),
    run:
        execute(linking.gather_family, input, output, params, threads, log)

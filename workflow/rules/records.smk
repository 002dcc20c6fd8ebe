from grouplink.datasets.births import generate_births

GENERATED = {data.generated: data.config for data in DATA.values()}


rule generate:
    output:
        births=bulky("{file,generated_births[^/]*[.]csv}"),  # On Windows a backslash would become a slash.
    log:
        "logs/generate/{file}.log",
    group:
        "read"
    threads: 1
    resources:
        **plan.needs(kb=1, ms=0.2),
    params:
        settings=lambda w: GENERATED[w.file].model_dump(include={"rows", "seed", "noise"}),
        version=plan.version,
    run:
        execute(generate_births, input, output, params, threads, log)


rule read_records:
    input:
        lambda w: [] if keys(w).records else data(w).generated,
    output:
        records="data/{dataset}/records.pkl",
    log:
        "logs/read_records/{dataset}.log",
    group:
        "read"
    threads: plan.threads
    resources:
        **plan.needs(kb=1, ms=0.1),
    params:
        settings=lambda w: dict(
            source=data(w).source(keys(w).records), schema=keys(w).schema, only=data(w).columns
        ),
        version=plan.version,
    run:
        execute(reading.read_records, input, output, params, threads, log)


rule read_truth:
    input:
        lambda w: [] if keys(w).records else data(w).generated,
        records="data/{dataset}/records.pkl",
    output:
        truth="data/{dataset}/truth.pkl",
    log:
        "logs/read_truth/{dataset}.log",
    group:
        "read"
    threads: 1
    resources:
        **plan.needs(kb=1, ms=0.1),
    params:
        settings=lambda w: dict(
            source=data(w).source(keys(w).records if keys(w).truth is True else keys(w).truth),
            schema=keys(w).schema if keys(w).truth is True else None,
            pairs=keys(w).truth_pairs,
            unlisted=keys(w).unlisted,
        ),
    run:
        execute(reading.read_truth, input, output, params, threads, log)

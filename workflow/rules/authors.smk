from grouplink.evaluation.areas import areas
from grouplink.pipeline import authors
from grouplink.reporting.authors import draw_cut_categories, draw_f1

FIGURES = {"f1": draw_f1, "categories": draw_cut_categories}
FILES = {role: getattr(cfg, role) if cfg.authorships else file for role, file in authors.GENERATED.items()}


rule generate:
    output:
        **authors.GENERATED,
    log:
        "logs/generate.log",
    group:
        "authors"
    threads: 1
    resources:
        **plan.needs(kb=1, ms=0.1),
    params:
        settings=dict(rows=cfg.rows, seed=cfg.seed),
        version=plan.version,
    run:
        execute(authors.generate, input, output, params, threads, log)


rule read_bibliography:
    input:
        [] if cfg.authorships else list(FILES.values()),
    output:
        bibliography="bibliography.pkl",
    log:
        "logs/read_bibliography.log",
    group:
        "authors"
    threads: 1
    resources:
        **plan.needs(kb=1, ms=0.1),
    params:
        settings=dict(
            **FILES, encoding=cfg.encoding, drop_single_authors=cfg.drop_single_authors, inputs=plan.inputs
        ),
        version=plan.version,
    run:
        execute(authors.read_bibliography, input, output, params, threads, log)


rule choose_names:
    input:
        bibliography="bibliography.pkl",
    output:
        names="names.pkl",
    log:
        "logs/choose_names.log",
    group:
        "authors"
    threads: 1
    resources:
        **plan.needs(kb=1, ms=0.1),
    params:
        settings=dict(sample=cfg.sample_names, seed=cfg.seed),
    run:
        execute(authors.choose_names, input, output, params, threads, log)


rule measure_hops:
    input:
        bibliography="bibliography.pkl",
        names="names.pkl",
    output:
        hops="hops.pkl",
    log:
        "logs/measure_hops.log",
    group:
        "authors"
    threads: plan.threads
    resources:
        **plan.needs(kb=3, ms=1),
    params:
        settings=dict(last_cut=cfg.last_cut, coauthors=cfg.coauthors),
    run:
        execute(authors.measure_hops, input, output, params, threads, log)


rule cluster_by_hops:
    input:
        bibliography="bibliography.pkl",
        hops="hops.pkl",
    output:
        sweep="sweeps/{linkage,complete|average|single}.pkl",
    log:
        "logs/cluster_by_hops/{linkage}.log",
    group:
        "authors"
    threads: plan.threads
    resources:
        **plan.needs(kb=3, ms=0.2, inputs=8),
    params:
        settings=lambda w: dict(last_cut=cfg.last_cut, linkage=w.linkage),
    run:
        execute(authors.cluster_by_hops, input, output, params, threads, log)


rule cluster_without_cut:
    input:
        bibliography="bibliography.pkl",
    output:
        sweep="sweeps/{method,naive|evidence}.pkl",
    log:
        "logs/cluster_without_cut/{method}.log",
    group:
        "authors"
    threads: plan.threads
    resources:
        **plan.needs(kb=2, ms=0.2),
    params:
        settings=lambda w: dict(method=w.method),
    run:
        execute(authors.cluster_without_cut, input, output, params, threads, log)


rule write_clusters:
    input:
        bibliography="bibliography.pkl",
        names="names.pkl",
        sweep="sweeps/{method}.pkl",
    output:
        clusters="clusters/{method}.csv",
    log:
        "logs/write_clusters/{method}.log",
    group:
        "authors"
    threads: 1
    resources:
        **plan.needs(kb=1, ms=0.1),
    run:
        execute(authors.cluster_table, input, output, params, threads, log)


rule score:
    input:
        bibliography="bibliography.pkl",
        names="names.pkl",
        sweep="sweeps/{method}.pkl",
    output:
        scores="scores/{method}.pkl",
    log:
        "logs/score/{method}.log",
    group:
        "authors"
    threads: plan.threads
    resources:
        **plan.needs(kb=1, ms=0.1),
    params:
        settings=dict(mapping=cfg.mapping),
    run:
        execute(authors.score, input, output, params, threads, log)


rule join_scores:
    input:
        parts=expand("scores/{method}.pkl", method=authors.methods(cfg)),
    output:
        metrics=["metrics.csv", "metrics.pkl"],
    log:
        "logs/join_scores.log",
    group:
        "authors"
    threads: 1
    resources:
        **plan.needs(),
    params:
        order=dict(enumerate(authors.methods(cfg))),
    run:
        execute(authors.join_scores, input, output, params, threads, log)


rule measure_areas:
    input:
        metrics="metrics.pkl",
    output:
        auc=["auc.csv", "auc.pkl"],
    log:
        "logs/measure_areas.log",
    group:
        "authors"
    threads: 1
    resources:
        **plan.needs(),
    run:
        execute(areas, input, output, params, threads, log)


rule draw:
    input:
        metrics="metrics.pkl",
    output:
        paths=[
            report(
                "figures/{figure}.png",
                caption="../report/authors.rst",
                category="Figures",
                labels={"figure": "{figure}"},
            ),
            "figures/{figure}.pdf",
            "figures/{figure}.txt",
        ],
    log:
        "logs/draw/{figure}.log",
    group:
        "authors"
    threads: 1
    resources:
        **plan.needs(),
    params:
        settings=dict(note=plan.note),
    run:
        execute(FIGURES[wildcards.figure], input, output, params, threads, log)


rule measure_lead:
    input:
        bibliography="bibliography.pkl",
        names="names.pkl",
        metrics="metrics.pkl",
        sweeps=expand("sweeps/{method}.pkl", method=authors.methods(cfg)),
    output:
        lead="lead.pkl",
    log:
        "logs/measure_lead.log",
    group:
        "authors"
    threads: 1
    resources:
        **plan.needs(kb=1, ms=0.1),
    run:
        execute(authors.measure_lead, input, output, params, threads, log)


rule write_report:
    input:
        lead="lead.pkl",
        auc="auc.pkl",
        metrics="metrics.pkl",
        figures=expand("figures/{figure}.png", figure=FIGURES),
        provenance="provenance.json",
    output:
        path=report("report.html", caption="../report/page.rst", category="Report"),
        summary="summary.txt",
        auc=["auc.md", "auc.tex"],
        by_name=["by_name.md", "by_name.tex"],
    log:
        "logs/write_report.log",
    group:
        "authors"
    threads: 1
    resources:
        **plan.needs(),
    params:
        settings=dict(name=cfg.name, note=plan.note, generated=not cfg.authorships),
    run:
        execute(authors.write_page, input, output, params, threads, log)

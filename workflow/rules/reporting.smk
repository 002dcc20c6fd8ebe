REPORTED = {"table5.md": "../report/table5.rst", "table6.md": "../report/table6.rst"}


rule count_attributes:
    input:
        records="data/{dataset}/records.pkl",
    output:
        counts="data/{dataset}/attributes.pkl",
    log:
        "logs/count_attributes/{dataset}.log",
    group:
        "report"
    threads: 1
    resources:
        **plan.needs(kb=0.3),
    params:
        settings=lambda w: dict(attributes=data(w).compared, dataset=data(w).name),
    run:
        execute(results.count_attributes, input, output, params, threads, log)


rule tabulate:
    input:
        parts=list(plan.parts()),
    output:
        paths=[
            report(name, caption=REPORTED[name], category="Tables") if name in REPORTED else name
            for name in plan.tables
        ],
        tables="tables.pkl",
    log:
        "logs/tabulate.log",
    group:
        "report"
    threads: 1
    resources:
        **plan.needs(),
    params:
        settings=dict(study=plan.study, area_weights=cfg.area_weights),
        order=dict(enumerate(plan.parts())),
    run:
        execute(results.tabulate, input, output, params, threads, log)


rule draw:
    input:
        parts=lambda w: plan.drawn_from(w.figure),
    output:
        paths=[
            report(
                "figures/{figure}.png",
                caption="../report/figure.rst",
                category="Figures",
                labels={"figure": "{figure}"},
            ),
            "figures/{figure}.pdf",
            "figures/{figure}.txt",
        ],
    log:
        "logs/draw/{figure}.log",
    priority: AT_ONCE
    group:
        "report"
    threads: 1
    resources:
        **plan.needs(),
        matplotlib=1,  # One process draws one figure at a time.
    params:
        settings=lambda w: dict(figure=plan.figures[w.figure], study=plan.study),
    run:
        execute(results.draw, input, output, params, threads, log)


rule write_report:
    input:
        tables="tables.pkl",
        pictures=[f"figures/{stem}.png" for stem in plan.figures],
        provenance="provenance.json",
    output:
        path=report("report.html", caption="../report/page.rst", category="Report"),
        summary="summary.txt",
    log:
        "logs/write_report.log",
    group:
        "report"
    threads: 1
    resources:
        **plan.needs(),
    params:
        settings=dict(study=plan.study, figures=plan.figures),
    run:
        execute(results.write_report, input, output, params, threads, log)

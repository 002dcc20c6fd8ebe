from grouplink.pipeline import linking, reading, results

# Each data set's own files lie under data/. Those of a run are named after it.
DATA = plan.datasets
SHARDS = max(data.config.shards for data in DATA.values())
# On a scheduler, connected jobs of one group are one submission. A small experiment makes few of them.
SMALL = plan.size * len(plan.runs) <= 2_000_000 * len(DATA)
PAIRS_GROUP = "read" if SMALL and SHARDS == 1 else "pairs"
# Each graph is finished before the next is begun. Its figures, which need Python's one lock, are then drawn
# while compiled code clusters the next, and `scores_only` can delete it.
NEXT, SOON, AT_ONCE = 1, 2, 3
bulky = temp if cfg.scores_only else str


def data(w):
    return DATA[w.dataset] if "dataset" in w.keys() else plan.runs[w.run].data


def keys(w):
    return data(w).config


def truth_if(w, wanted):
    return {"truth": data(w).file("truth")} if wanted else {}


wildcard_constraints:
    dataset=r"[\w-]+",
    attribute_set=r"[\w-]+",
    weighting=r"\w+",
    blocking=r"[\w-]+",
    shard=r"\d+",


include: "records.smk"
include: "blocking.smk"
include: "comparison.smk"
include: "graph.smk"
include: "clustering.smk"
include: "family.smk"
include: "evaluation.smk"
include: "reporting.smk"

import pandas as pd

from grouplink import generate_authors
from grouplink.evaluation.categories import CATEGORIES


def test_the_generated_experiment_scores_every_method_on_every_mention(command, tmp_path):
    (tmp_path / "small.yaml").write_text("experiment: authors\nrows: 1500\nlinkages: [complete, single]\n")
    assert "Generated data" in command("run", "small.yaml", "--out", "out", cwd=tmp_path).stdout
    metrics = pd.read_csv(tmp_path / "out" / "metrics.csv")
    assert metrics.method.value_counts().to_dict() == {"complete": 9, "single": 9, "naive": 1, "evidence": 1}
    assert (metrics[list(CATEGORIES)].sum(axis="columns") == 1500).all()
    assert (
        pd.read_csv(tmp_path / "out" / "auc.csv")[list(CATEGORIES)].sum(axis="columns").round(9) == 1
    ).all()
    assert (tmp_path / "out" / "figures" / "f1.png").stat().st_size > 10_000
    page = (tmp_path / "out" / "report.html").read_text()
    assert f"pairwise F1 <b>{metrics.name_f1.max():.3f}</b>" in page
    best = metrics.groupby("method").name_f1.max().nlargest(2)
    assert f"The lead is {best.iloc[0] - best.iloc[1]:.3f} (95% interval" in page
    assert "One person per name" in (tmp_path / "out" / "by_name.tex").read_text()
    scored = command(
        "evaluate", "generated_authorships.csv", "clusters/evidence.csv", "--json", cwd=tmp_path / "out"
    )
    assert f'"GG_E": {metrics.GG_E.iloc[-1]}' in scored.stdout


def test_shuffled_rows_change_no_score_even_of_identical_namesakes(command, tmp_path):
    authorships = generate_authors(1500)[0].drop(columns="affiliation")
    authorships["name"] = "Name " + (authorships.person_id.str[1:].astype(int) % 60).astype(str)
    assert authorships.duplicated(["publication_id", "name"]).any()
    options = "drop_single_authors: true\nsample_names: 40\ncoauthors: ids\nlast_cut: 8\n"
    for name, rows in (("a", authorships), ("b", authorships.sample(frac=1, random_state=0))):
        rows.to_csv(tmp_path / f"{name}.csv", index=False)
        (tmp_path / f"{name}.yaml").write_text(f"experiment: authors\nauthorships: {name}.csv\n{options}")
        command("run", f"{name}.yaml", "--out", name, cwd=tmp_path)
    assert (tmp_path / "a" / "metrics.csv").read_bytes() == (tmp_path / "b" / "metrics.csv").read_bytes()
    written = pd.read_csv(tmp_path / "a" / "clusters" / "naive.csv")
    assert written.cluster_id.nunique() == 40
    assert authorships.duplicated("publication_id", keep=False).iloc[written.record_id - 1].all()

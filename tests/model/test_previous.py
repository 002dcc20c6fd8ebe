from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import grouplink
from grouplink.model.decisions import check_mentions
from grouplink.model.inertia import TOLL, after_tolls, held_back
from grouplink.model.moves import Moves, clusters_of, outcomes
from grouplink.model.previous import NEW, changes_table, kept_ids, read_earlier
from grouplink.partitions import smallest_member
from grouplink.records.fingerprints import fingerprints
from grouplink.records.results import mention_records


@pytest.fixture(scope="module")
def linked():
    births = grouplink.generate_births(420, seed=102)
    return births, *grouplink.link_with_model(births[:400])


def clustering(**members):
    rows = [(record, name) for name, records in members.items() for record in records]
    return pd.DataFrame(rows, columns=["record_id", "cluster_id"]).sort_values("record_id")


def update(previous, *groups, leavers=()):
    now = clustering(**{group[0]: group for group in groups})
    ids = pd.Index(now["record_id"], dtype="string[pyarrow]")
    earlier = read_earlier(previous, ids)
    names = kept_ids(earlier, ids.get_indexer(now["cluster_id"]), ids, leavers)
    changes = changes_table(earlier, pd.Series(names, ids)).set_index("record_id")["change"]
    return now.assign(cluster_id=names), changes.to_dict()


def test_ids_go_to_the_largest_share_and_every_change_is_listed():
    result, changes = update(
        clustering(a="abc", d="de", f="f", g="ghi", j="j"), "bcx", "a", "defg", "hi", "y"
    )
    assert changes == {"a": "split", "f": "merged", "g": "moved", "j": "removed", "x": "joined", "y": "new"}
    assert result.set_index("record_id")["cluster_id"][["b", "g", "h"]].tolist() == ["a", "d", "g"]


def test_of_two_records_the_one_that_was_not_taken_out_keeps_the_id():
    assert update(clustering(a="ab"), "a", "b", leavers=[0])[1] == {"a": "split"}


def test_several_files_without_ids_are_followed_and_must_keep_their_names(linked):
    people = linked[0][["birth_date", "mother_first", "mother_last"]]
    people.columns = ["birth_date", "first_name", "surname"]
    previous = grouplink.link({"a": people[:80], "b": people[:80].drop(55)})
    updated = grouplink.link({"a": people[:80], "b": people[:80]}, previous=previous)
    assert grouplink.changes(previous, updated)[["record_id", "change"]].to_numpy().tolist() == [
        ["b:56", "joined"]
    ]
    others = {"a": people[100:180], "b": people[100:180][::-1]}
    with pytest.raises(grouplink.InputError, match="links hold"):
        grouplink.link(others, previous=previous.drop(columns="row_fingerprint"))
    with pytest.raises(grouplink.InputError, match="has the source 'b', but not 'c'"):
        read_earlier(previous, pd.Index(["a:1", "c:1"]))


def test_an_id_that_was_given_up_never_returns():
    merged, _ = update(clustering(a="ab", c="c"), "abc")
    parted, _ = update(merged, "ab", "c", "d")
    assert {"c", "d"}.isdisjoint(parted["cluster_id"])


def test_the_toll_counts_splits_and_mergers():
    def distance(labels):
        old = [(then, now) for then, now in zip(earlier, labels, strict=True) if then != NEW]
        return 2 * len(set(old)) - len({now for _, now in old})

    random = np.random.default_rng(0)
    for _ in range(20):
        earlier, labels = (
            random.integers(-1, 3, 8),
            smallest_member(random.integers(0, 3, 8)).astype(np.int64),
        )
        clusters = clusters_of(labels)
        for a, b in combinations(np.unique(labels), 2):
            mask = random.integers(2 ** np.isin(labels, (a, b)).sum())
            move = Moves(*(np.array([value]) for value in (a, b, mask, 0.0)))
            _, records, sides = outcomes(clusters, move)
            after = labels.copy()
            after[records] = 100 + sides
            paid = -after_tolls(move, clusters, labels, earlier).gain[0]
            assert paid == pytest.approx(TOLL * (distance(after) - distance(labels)))


def test_an_update_keeps_ids_and_mends_clear_errors(linked):
    births, result, model = linked
    previous = result.assign(cluster_id="old " + result["cluster_id"])
    largest = previous["cluster_id"].value_counts().index
    stray = previous.index[previous["cluster_id"] == largest[0]][1]
    previous.loc[stray, "cluster_id"] = largest[1]
    updated = grouplink.link(births, previous=previous, model=model)
    assert updated["cluster_id"][:400].tolist() == ("old " + result["cluster_id"]).tolist()
    assert updated["alternative_cluster_id"].dropna().isin(updated["cluster_id"]).all()
    changes = grouplink.changes(previous, updated)
    assert changes["record_id"].tolist() == births["record_id"][[stray, *range(400, 420)]].tolist()
    assert set(changes["change"]) == {"moved", "joined", "new"}
    assert grouplink.changes(updated, grouplink.link(births, previous=updated, model=model)).empty


def test_decisions_outrank_the_earlier_result(linked):
    births, result, model = linked
    a, b = result.groupby("cluster_id")["record_id"].agg(list).sort_values(key=lambda ids: -ids.str.len())[:2]
    decisions = pd.DataFrame(
        [(a[0], a[1], "different"), (a[0], b[0], "same")], columns=["x", "y", "decision"]
    )
    updated = grouplink.link(births, previous=result, decisions=decisions, model=model).set_index("record_id")
    assert updated["cluster_id"][a[1]] != updated["cluster_id"][a[0]] == updated["cluster_id"][b[0]]
    assert updated["decided"][[a[0], a[1], b[0], b[1]]].tolist() == [
        "same;different",
        "different",
        "same",
        "",
    ]


def test_rows_without_ids_are_followed(linked):
    births, _, model = linked
    table = births.drop(columns="record_id")
    previous = grouplink.link(table[:400], model=model)
    prints = previous["row_fingerprint"]
    decisions = pd.DataFrame(
        [("1", "2", "same", prints[0], prints[1])],
        columns=["first", "second", "decision", "first_fingerprint", "second_fingerprint"],
    )
    decisions = decisions[decisions.columns[::-1]]
    table.loc[200, "father_occupation"] = "Corrected"
    shifted = pd.concat([table[400:], table[:400]])
    updated = grouplink.link(shifted, previous=previous, decisions=decisions, model=model)
    assert updated["cluster_id"][0] == updated["cluster_id"][1]
    assert updated["cluster_id"][200] == previous["cluster_id"][200]
    assert (updated["cluster_id"][20:] != previous["cluster_id"].array).sum() < 15
    assert "removed" not in set(grouplink.changes(previous, updated)["change"])


def test_work_on_other_records_is_refused(linked):
    births, result, model = linked
    others = grouplink.generate_births(420, seed=103)[:100]
    decisions = pd.DataFrame(
        [("B001", "B002", "same", "bbbbbbb", "ccccccc")],
        columns=["first", "second", "decision", "first_fingerprint", "second_fingerprint"],
    )
    for options in ({"previous": result}, {"decisions": decisions}):
        with pytest.raises(grouplink.InputError, match="belongs to other records"):
            grouplink.link(others, model=model, **options)
    with pytest.raises(grouplink.InputError, match="none of these records' ids"):
        grouplink.link(births, model=model, previous=clustering(a="ab"))


def test_only_unclear_changes_are_held_back():
    # An unclear merger, a clear one, an unclear split, and an unclear merger that a person decided.
    earlier = np.array([0, 0, 1, NEW, 2, 3, 4, 4, 5, 6])
    labels = np.array([0, 0, 0, 0, 4, 4, 6, 7, 8, 8])
    confidence = np.array([1, 1, 0.6, 1, 1, 1, 1, 0.7, 0.5, 0.5])
    same, different, ceiling = held_back(earlier, labels, confidence, decided=np.array([9]))
    assert (same.tolist(), different.tolist()) == ([[0, 1], [6, 7]], [[0, 2]])
    assert np.flatnonzero(ceiling < 1).tolist() == [0, 1, 2, 6, 7]


def test_persons_are_updated_explained_and_decided():
    books = grouplink.generate_population(300, seed=100)
    previous = grouplink.reconstitute(**{name: book[3:] for name, book in books.items()}).mentions
    result = grouplink.reconstitute(
        **books, previous=previous.assign(cluster_id="P" + previous["cluster_id"])
    )
    both = previous.merge(result.mentions, on=["register", "record_id", "role"])
    assert ("P" + both["cluster_id_x"] == both["cluster_id_y"]).mean() > 0.98
    assert result.mentions["cluster_id"].isin(result.persons["cluster_id"]).all()
    link = result.links[result.links["accepted"]].iloc[0]
    why = grouplink.explain(result, link["left"], link["right"])
    assert ("are one person" in why.verdict, why.total) == (True, pytest.approx(link["total"]))

    own = mention_records(result.mentions)[:1]
    columns = ["first", "second", "decision", "first_fingerprint", "second_fingerprint"]
    decisions = pd.DataFrame(
        [[*[own["record_id"].item()] * 2, "same", *[fingerprints(own).item()] * 2]], columns=columns
    )
    assert grouplink.reconstitute(**books, decisions=decisions).mentions["decided"][:2].tolist() == [
        "same",
        "",
    ]
    with pytest.raises(grouplink.InputError, match="belongs to other records"):
        check_mentions(decisions, result.mentions.assign(first="Other"))

"""Decisions made in a browser, and what `link` and `audit` make of them."""

from itertools import chain

import pandas as pd
import pytest
from review_cases import downloaded, groups_of, groups_on, load, texts

import grouplink


@pytest.fixture(scope="module")
def linked():
    births = grouplink.generate_births(300, seed=100)
    births["record_id"] = births["record_id"] + ',"é'  # Ids that a CSV file must quote.
    result, model = grouplink.link_with_model(births)
    return births, result, model, grouplink.review(births, result, reasons=False)


def card(page, record):
    page.fill("#search", record)
    return page.locator("article").first


def press(page, name, records, choice=None):
    own = card(page, records[0])
    for record in records:
        own.get_by_label(f"Record {record}").check()
    own.get_by_role("button", name=name).click()
    if choice:
        page.fill("#choice", choice)
        page.keyboard.press("Enter")


def test_link_obeys_the_page(linked, show, tmp_path):
    births, result, model, text = linked
    a, b, c, d, e, f, g = sorted(map(sorted, groups_of(result)), key=lambda group: (-len(group), group))[:7]
    page = show(text)
    press(page, "Split off", a[:2])
    press(page, "Move to", b[:1], choice=c[0])
    press(page, "Merge with", d[:1], choice=e[0])
    press(page, "Confirm", f[:1])
    press(page, "Take out", f[:1])
    page.click("#undo")
    card(page, g[0])
    for key in ("Enter", "ArrowDown", "ArrowDown", "Space", "x", "u", "r"):
        page.keyboard.press(key)
    out = births[births["record_id"].isin(g)].sort_values("birth_date")["record_id"].iloc[1]
    meant = [a[:2], a[2:], b[1:], [*c, b[0]], d + e, f, set(g) - {out}, [out]]
    page.reload()
    assert set(map(frozenset, meant)) <= (shown := groups_on(page))

    decisions = downloaded(page, tmp_path / "decisions.csv")
    again = grouplink.link(births, decisions=decisions, model=model)
    assert groups_of(again) == shown
    assert set(again["record_id"][again["decided"].str.contains("same")]) == set().union(*meant[:-1])

    fresh = show(text)
    assert load(fresh, tmp_path / "decisions.csv") == "Loaded decisions.csv."
    assert groups_on(fresh) == shown
    assert show(grouplink.review(births, again, reasons=False)).is_visible("#earlier")
    later = show(grouplink.review(births, again, decisions=decisions, reasons=False))
    assert not later.is_visible("#earlier")
    assert downloaded(later, tmp_path / "later.csv").equals(decisions)


RANDOM_ACTIONS = """() => {
  let seed = 1;
  const below = (n) => (seed = seed * 48271 % 2147483647) % n;
  const pool = families.filter((f) => f.size > 3).slice(0, 4).flatMap((f) => f.members);
  const shape = (groups) => groups.filter((g) => g.length).map((g) => g.toSorted().join()).sort().join(" ");
  for (let k = 0; k < 300; k++) {
    const [family, drawn] = [0, 1].map(() => familyOf[pool[below(pool.length)]]);
    const other = drawn === family ? families.find((f) => f !== family && f.members.length) : drawn;
    const some = family.members.filter(() => below(3) === 0), rest = without(family.members, some);
    const [step, meant] = [
      [confirming(family), [family.members, other.members]],
      [takingOut(family, some), [rest, ...some.map((r) => [r]), other.members]],
      [splitting(family, some), [rest, some, other.members]],
      [moving(some, other), [rest, [...other.members, ...some]]],
      [merging(family, other), [[...family.members, ...other.members]]],
    ][some.length && rest.length ? below(5) : 4];
    const expected = shape([...meant, ...without(families, [family, other]).map((f) => f.members)]);
    take(step);
    replay();
    if (contradictions(decisions).length) return "contradiction";
    if (shape(families.map((f) => f.members)) !== expected) return step.note;
  }
  return work.steps.length;
}"""


def test_any_run_of_actions_gives_the_families_that_were_meant(linked, show):
    assert show(linked[3]).evaluate(RANDOM_ACTIONS) in range(50, 301)


def test_files_for_other_records_are_refused_and_old_ones_open(linked, show, tmp_path):
    births, result, _, text = linked
    group = sorted(max(groups_of(result), key=len))
    page = show(text)
    press(page, "Confirm", group[:1])
    downloaded(page, path := tmp_path / "decisions.csv")
    others = births.assign(mother_first="Zoe")
    assert "belongs to other records" in load(show(grouplink.review(others, result, reasons=False)), path)

    other = sorted(
        min((own for own in groups_of(result) if len(own) > 2), key=lambda own: (len(own), min(own)))
    )
    press(page, "Take out", other[:1])
    old = pd.DataFrame([[*group[:2], "Different"]])
    old.to_csv(path, header=False, index=False, sep=";", encoding="cp1252")
    assert "overrules" in load(page, path)
    assert not any(set(group[:2]) <= own for own in groups_on(page))
    assert frozenset(other[:1]) in groups_on(page)
    for content, message in {"a,b,same": "other records", "a,b\n1,2": "two ids"}.items():
        path.write_text(content)
        assert message in load(page, path)


def test_the_page_gives_the_reasons_that_explain_does(linked, show):
    births, result, model, _ = linked
    record = min(max(groups_of(result), key=len))
    doubted = result.assign(confidence=result["confidence"].mask(result["record_id"] == record, 0.1))
    page = show(grouplink.review(births, doubted, model=model))
    page.click("button.why")
    first, second = texts(page, ".reasons th")[1:3]
    words = grouplink.explain(births, first, second, model=model).in_words()
    assert first == record
    assert page.locator(".reasons").first.locator("td").all_inner_texts() == [*chain(*words["rows"])]


def test_an_audit_is_checked_on_its_page(linked, show, tmp_path):
    births, result, _, _ = linked
    true = births.groupby("family_id")["record_id"].transform(lambda ids: [sorted(ids)] * len(ids))
    # Each family's last record is missed.
    missed = (true.str.len() > 2) & (true.str[-1] == births["record_id"])
    cut = result.assign(cluster_id=births["family_id"].mask(missed, births["record_id"]))
    options = {"sample": 20, "seed": 1}
    page = show(text := grouplink.audit_page(births, cut, **options))
    groups = dict(zip(births["record_id"], true, strict=True))
    sampled = grouplink.audit_sample(births, cut, **options)["record_id"]
    page.evaluate(
        """(groups) => groups.forEach((group) => {
          const node = cardOf(familyOf[recordNamed.get(group.sampled)]);
          const boxes = [...node.querySelectorAll("input")].filter(({ dataset: { record } }) =>
            group.ids.includes(records.id[record]) && familyOf[record] !== node.family);
          boxes.forEach((box) => box.click());
          named(node, boxes.length ? "Bring in" : "Confirm").click();
        })""",
        [{"sampled": record, "ids": groups[record]} for record in sampled],
    )
    assert page.inner_text("#progress") == "20 of 20 checked"
    checked = downloaded(page, tmp_path / "checked.csv")
    by_page, by_truth = (grouplink.audit(births, cut, each, **options) for each in (checked, births))
    assert by_page.estimates.loc["precision", "estimate"] == 1
    assert by_page.estimates.loc["recall", "estimate"] < 0.9
    assert by_page.estimates.to_numpy() == pytest.approx(by_truth.estimates.to_numpy(), abs=0.1)
    fresh = show(text)
    load(fresh, tmp_path / "checked.csv")
    assert groups_on(fresh) == groups_on(page)

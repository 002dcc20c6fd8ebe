import pandas as pd
import pytest
from review_cases import families, texts

import grouplink

MARKUP = "</script><img src=x onerror=alert(1)>{{7*7}}"
NARROWER = {"width": 1000, "height": 800}
LINKED = pd.DataFrame(
    [
        ("a1", "1861-03-04", "Ann", "McLeod", "A", "a1", 0.99, "", None, ""),
        ("a2", "2 Jan 1863", "Ann", "MCLEOD", "A", "a1", 0.99, "", None, ""),
        ("a0", "1865", "Ann", "MacLeod", "A", "a1", 0.9, "", None, ""),
        ("b1", "1870-01-01", "Zoë", "Bain", "B", "b1", 0.8, "", None, "mother_only"),
        ("b2", "1870-04-01", "Zoë", "Bain", "C", "b1", 0.4, "c1", 0.35, "mother_only"),
        ("c1", "1872-01-01", "Zoë", "Bain", "C", "c1", 0.6, "b1", 0.3, ""),
        ("d1", "", MARKUP, "Ross", "", MARKUP, 1.0, "", None, ""),
    ],
    columns=[
        *("record_id", "birth_date", "mother_first", "mother_last", "family_id", "cluster_id", "confidence"),
        *("alternative_cluster_id", "alternative_confidence", "flags"),
    ],
).assign(**{"<b>note</b>": "seen"})


def review(*tables, **options):
    return grouplink.review(*tables, reasons=False, **options)


def test_families_come_least_confident_first_with_differences_marked(show):
    page = show(review(LINKED, LINKED))
    assert families(page) == ["b1", "c1", "a1", MARKUP]
    assert texts(page, "article:nth-child(3) td:nth-child(2)") == ["a1", "a2", "a0"]
    assert texts(page, "td.differs") == ["MacLeod"]
    assert texts(page, "td mark") == ["a"]
    assert texts(page, "td.bad") == ["40%", "3 months (!)"]
    assert page.locator("article:nth-child(3) .timeline .node").count() == 3


def test_markup_stays_text(show):
    page = show(review(LINKED, LINKED, LINKED))
    page.check("#wide")
    assert MARKUP in texts(page, "td")
    assert "<b>note</b>" in texts(page, "th")
    assert page.locator("img, b").count() == 0


def test_search_filters_and_orders(show):
    page = show(review(LINKED, LINKED))
    page.fill("#search", "ZOE 1872")
    assert families(page) == ["c1"]
    page.fill("#search", "(nobody")
    assert (families(page), texts(page, "#count")) == ([], ["0 families."])
    page.fill("#search", "")
    page.select_option("#order", label="Largest first")
    assert families(page)[:2] == ["a1", "b1"]
    for flag in ("Dates conflict", "Mother's name only"):
        page.select_option("#filter", label=flag)
        assert families(page) == ["b1"]
    page.click("td button")
    assert texts(page, ".caption") == ["For comparison: family c1"]


def test_a_truth_gives_categories_and_drawings(show):
    page = show(review(LINKED, LINKED, LINKED))
    page.click('[data-category="GG_E"]')
    assert families(page) == ["a1"]
    assert (page.locator("line.right").count(), page.locator("line.wrong").count()) == (6, 0)
    page.click('[data-category="SG"]')
    assert families(page) == ["b1"]
    assert (page.locator("line.right").count(), page.locator("line.wrong").count()) == (1, 1)
    assert texts(page, "td:nth-child(2)") == ["b1", "b2", "c1"]


def test_a_phone_needs_no_sideways_scrolling(show):
    page = show(review(LINKED, LINKED, LINKED), width=360)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_without_confidence_the_least_alike_come_first(show):
    people = LINKED[["record_id", "mother_last"]].rename(columns={"mother_last": "surname"})
    page = show(review(people, LINKED[["record_id", "cluster_id"]]))
    assert texts(page, "h2")[0] == "Set of duplicates a1"
    assert page.locator(".timeline").count() == 0


def test_a_large_register_shows_the_most_doubtful_and_says_so(show):
    size = 40_000
    linked = pd.DataFrame({"record_id": range(size), "mother_first": "Ann"})
    linked = linked.assign(cluster_id=linked.index // 7, confidence=1 - linked.index / size)
    page = show(review(linked, linked))
    assert "only the 4,286 most doubtful families, with 29,997 records" in page.inner_text("#cut")
    page.click("#more")
    assert families(page)[0] == "5714"
    assert len(families(page)) == 40


def test_one_giant_cluster(show):
    linked = pd.DataFrame(
        {"record_id": range(31_000), "mother_first": "Ann", "cluster_id": 0, "family_id": 1}
    )
    page = show(review(linked, linked, linked))
    assert "Showing 40 of 31,000 records" in page.inner_text("article")
    page.fill("#search", "12345")
    assert texts(page, "tr.found td:nth-child(2)") == ["12345"]


def test_row_order_changes_nothing():
    assert review(LINKED[::-1], LINKED, LINKED[::-1]) == review(LINKED, LINKED[::-1], LINKED)


def test_records_that_do_not_match_are_refused():
    for records, clusters in ((LINKED, LINKED[1:]), (LINKED[1:], LINKED)):
        with pytest.raises(grouplink.InputError, match=r"1 record.* missing from .* 'a1'"):
            review(records, clusters)


def test_the_command_with_the_users_own_headers(tmp_path, command, show):
    LINKED.rename(columns={"record_id": "Key", "birth_date": "When"}).to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "t.yaml").write_text("columns: {birth_date: When}\ntemporal_rule: [[0, 9999]]")
    options = ["--config", "t.yaml", "--column", "record_id=Key", "--truth", "t.csv", "--no-reasons"]
    command("review", "t.csv", "t.csv", "-o", "t.html", *options, cwd=tmp_path)
    page = show((tmp_path / "t.html").read_text(encoding="utf-8"))
    assert texts(page, "article:first-child td:nth-child(2)") == ["b1", "b2", "c1"]
    assert page.locator(".timeline").count() == 3
    assert "3 months" in texts(page, "td:not(.bad)")


def register(size=300):
    """Families of three, each surer than the one before, and each first birth with a rival."""
    table = pd.DataFrame({"record_id": [f"r{k}" for k in range(size)], "mother_first": "Ann", "note": "seen"})
    family, rank = table.index // 3, table.index % 3
    return table.assign(
        birth_date=[f"{1860 + 2 * k}-03-04" for k in rank],
        mother_last=[f"Name{chr(97 + k % 26)}" for k in family],
        cluster_id=[f"F{k}" for k in family],
        confidence=0.5 + family / size,
        alternative_cluster_id=[f"F{k ^ 1}" for k in family],
        alternative_confidence=0.1 * (rank == 0),
    )


def top_of(page, family):
    return page.locator(f"article:has(h2 :text-is('Family {family}'))").bounding_box()["y"]


def test_the_address_holds_the_place_and_back_restores_it(show):
    page = show(review(register(), register()))
    page.select_option("#filter", label="Two or more records")
    page.fill("#search", "ann")
    page.click("#more")
    assert page.evaluate("document.activeElement.querySelector('h2').textContent") == "Family F20"
    page.click("h2 :text-is('Family F33')")
    page.click("article:has(h2 :text-is('Family F33')) td button")
    assert page.evaluate("document.activeElement.textContent") == "For comparison: family F32"
    assert page.url.endswith("#family=F33&search=ann&show=several&compare=F33&with=F32")

    top = top_of(page, "F33")
    for change in (lambda: page.check("#wide"), page.reload, lambda: page.set_viewport_size(NARROWER)):
        change()
        page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        assert top_of(page, "F33") == pytest.approx(top, abs=2)
        assert texts(page, ".caption") == ["For comparison: family F32"]

    pointer = page.url
    page.select_option("#filter", label="Single records")
    assert families(page) == []
    page.go_back()
    assert (page.input_value("#filter"), page.input_value("#search")) == ("several", "ann")
    assert top_of(page, "F33") == pytest.approx(top, abs=2)
    page.goto("about:blank")
    page.goto(pointer)
    assert 0 < top_of(page, "F33") < 150


def test_a_comparison_shades_differences_and_closes(show):
    page = show(review(register(6), register(6)))
    page.click("td button")
    assert texts(page, "article:first-child td.differs") == ["Nameb"] * 3
    assert "this family 10%" in texts(page, "article:first-child td")
    assert page.locator("article:first-child .timeline .node").count() == 6
    page.click("button:text-is('Close')")
    assert page.locator("article:first-child .timeline .node").count() == 3
    assert page.evaluate("document.activeElement.textContent") == "F1"


def test_a_search_puts_the_best_match_first(show):
    table = pd.DataFrame(
        [
            ("1587", "Juana", "Quispe", "Pedro", "Lulia", "Weissman"),
            ("5870", "Maria", "Quispe", "Juan", "Ayquipa", "Lucas"),
            ("3", "Maria", "Lucas", "Pedro", "Lulia", "Juan Quispe"),
            ("4", "Maria", "Weiß", "Juan", "Quispe", ""),
            ("587", "Maria", "Gomes", "Lucas", "Ayquipa", ""),
        ],
        columns=["record_id", "mother_first", "mother_last", "father_first", "father_last", "godfather"],
    )
    page = show(review(table, table.assign(cluster_id=table["record_id"], confidence=table.index / 10)))
    for query, order in {
        "juan quispe": ["4", "3", "5870", "1587"],
        "ayquipa, lucas": ["587", "5870"],
        "587": ["587", "1587", "5870"],
        "weiss": ["4", "1587"],
    }.items():
        page.fill("#search", query)
        assert families(page) == order


def test_twins_baptised_on_one_day_have_no_gap(show):
    twins = pd.DataFrame(
        {
            "record_id": ["a", "b", "c"],
            "birth_date": ["1860-05-01", "", "1862-05-01"],
            "baptism_date": ["1860-07-01", "1860-07-01", "1862-07-01"],
            "mother_first": "Ann",
            "cluster_id": "a",
        }
    )
    page = show(review(twins, twins))
    assert texts(page, "td:nth-child(3)") == ["", "", "2.0 years"]
    assert texts(page, "td:nth-child(2)") == page.locator(".timeline title").all_text_contents()


def test_a_partial_truth_leaves_links_unknown(show):
    page = show(review(LINKED, LINKED, LINKED[:1]))
    assert (page.locator("line.unknown").count(), page.locator("line.wrong").count()) == (3, 0)


def test_repeated_entries_are_shown_as_duplicates(show):
    table = register(30).assign(birth_date="1860-03-04")
    page = show(review(table, table))
    assert texts(page, "h2")[0] == "Set of duplicates F0"
    assert "famil" not in page.locator("header, main").all_text_contents()[1].lower()


@pytest.mark.parametrize(("media", "width"), [("print", 1000), ("screen", 360)])
def test_nothing_is_cut_off_in_print_or_on_a_phone(show, media, width):
    table = register(45).assign(cluster_id="F", **{f"column {k}": "Pampamarca" for k in range(20)})
    table["birth_date"] = [f"{1800 + k}-03-04" for k in table.index]
    page = show(review(table, table), width=width)
    page.check("#wide")
    page.emulate_media(media=media)
    if media == "print":
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        assert page.locator("tbody tr").count() == 45
        assert page.locator("button:visible, input:visible, select:visible").count() == 0
    edges = "(all) => Math.max(...all.map((each) => each.getBoundingClientRect().right))"
    assert page.eval_on_selector_all("td, .node", edges) <= width

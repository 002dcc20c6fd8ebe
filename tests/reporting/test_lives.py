import pandas as pd

import grouplink
from grouplink.reporting.lives import lives_page

MARKUP = "</script><img src=x onerror=alert(1)>{{7*7}}"


def test_a_family_leads_to_those_before_and_after_it_and_markup_stays_text(show):
    births = pd.DataFrame(
        [
            ("1801-03-04", "Ann Bain", "John Bain", "Flora Ross", MARKUP),
            ("1831-02-01", "Hugh Tait", "Adam Tait", "Ann Bain", ""),
        ],
        columns=["date", "child_name", "father_name", "mother_name", "godfather <b>"],
    )
    decisions = pd.DataFrame([["births:1:child", "births:2:mother", "same"]], columns=["a", "b", "decision"])
    page = show(lives_page(grouplink.reconstitute(births, decisions=decisions)))
    assert page.locator("h2").all_inner_texts() == ["John Bain and Flora Ross", "Adam Tait and Ann Bain"]
    page.click("text=with Adam Tait")
    page.wait_for_selector("#all")
    page.click("text=child of John Bain and Flora Ross")
    page.click("article:has(h2:text('Flora Ross')) summary")
    assert MARKUP in page.inner_text("details table") and not page.locator("img, b").count()
    page.fill("#search", "hugh")
    page.wait_for_selector("h2:text('Adam Tait')")
    assert page.locator("h2").count() == 1

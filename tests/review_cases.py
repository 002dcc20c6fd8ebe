"""Reading and working the review page."""

import grouplink


def texts(page, selector):
    return [text.replace("\u200b", "") for text in page.locator(selector).all_inner_texts()]


def families(page):
    return [heading.split(" ", 1)[1] for heading in texts(page, "article h2")]


def groups_on(page):
    """The page's clusters, as the reader's decisions leave them."""
    return set(map(frozenset, page.evaluate("families.map((f) => f.members.map((r) => records.id[r]))")))


def groups_of(result, column="cluster_id"):
    return set(result.groupby(column)["record_id"].agg(frozenset))


def downloaded(page, path):
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(path)
    return grouplink.read_table(path)


def load(page, path):
    """What the page says on being given a file."""
    page.evaluate("say('')")
    page.set_input_files("#file", path)
    page.wait_for_selector("#status:not(:empty)")
    return page.inner_text("#status")

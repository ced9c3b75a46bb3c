"""The report, in a real browser."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

import relnb

BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
MARKUP = '</li></script><img src=x onerror="document.title=1"><script>document.title=1</script>'


@pytest.mark.skipif(not BROWSER, reason="needs Chromium on the path")
def test_markup_stays_text_and_the_page_works(sample, tmp_path):
    pairs = sample.copy()
    pairs.loc[0, "text"] += f" {MARKUP}"
    found = relnb.RelationDiscovery(10).fit(pairs).rename({0: MARKUP})
    relnb.write_report(found, tmp_path / "report.html")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=BROWSER) as browser:
        page, requests, errors = browser.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.goto((tmp_path / "report.html").as_uri())
        assert (
            page.title() == "10 relations"
            and page.locator("img").count() == 0
            and page.locator("circle").count() == 300
        )
        assert page.locator("tbody button").first.inner_text() == MARKUP

        page.locator("tbody tr").nth(3).click()
        assert page.locator("li:visible").count() == found.relations_["size"][3]
        page.locator("tbody tr").nth(3).click()
        page.fill("input", "DANUBE budapest")
        assert page.locator("li:visible mark").all_inner_texts() == ["Danube", "Budapest"]
        assert len(requests) == 1 and not errors

"""The example flow is replayed against its page in Chromium."""

from conftest import ROOT


def test_the_shop_passes_until_its_page_has_a_fault(project):
    for path in (ROOT / "examples/shop").glob("shop*"):
        project.write(path.name, path.read_bytes())
    assert project.check("shop.fence") == []
    project.fencepost("gen", "shop.fence::shop", "--write")
    report = project.pytest().stdout
    assert "passed" in report and "skipped" not in report

    page = project.read("shop.html").replace("<= 10", "< 10")
    project.write("shop.html", page.encode())
    report = project.pytest("-x", status=1).stdout
    assert "add(10): it raised ValueError('Choose from 1 to 10'). Before it: [sign_in(" in report

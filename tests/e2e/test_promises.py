"""docs/service.md names a test for each of its promises."""
import re

from harness import ROOT


def test_each_test_that_the_service_page_names_exists():
    promises = (ROOT / "docs/service.md").read_text().partition("## Promises")[2]
    names = set(re.findall(r"`(test_\w+(?:\.c|\.py)?|(?:[a-z]+_){3,}[a-z]+)`", promises))
    sources = [*ROOT.glob("tests/e2e/*.py"), *ROOT.glob("tests/unit/*/*.c"),
               ROOT / "tests/boot/checks"]
    functions = re.findall(r"^(?:def )?(\w+)\(", "".join(path.read_text() for path in sources),
                           re.MULTILINE)
    assert len(names) > 30 and not names - {*functions, *(path.name for path in sources)}

import httpx
import pytest

from app.web import assets
from app.web.joined import joined


@pytest.fixture
def modules(monkeypatch):
    """Stands in for the static files. Each test needs an entry of its own, since all is cached by name."""
    sources = {}
    monkeypatch.setattr(assets, "content", lambda name: sources[name].encode())
    return sources


def test_a_module_comes_once_and_after_what_it_imports(modules):
    modules["a/main.js"] = 'import { two } from "./two.js";\r\nimport { one } from "../one.js";\r\n'
    modules["a/two.js"] = (
        '/**\n * Why.\n */\nimport { one } from "../one.js";\nexport const two = one + one;\n'
    )
    modules["one.js"] = '// Why.\n/** @type {string} */ let kept = "//";\nexport const one = 1;\n'
    assert joined("a/main.js").splitlines() == [
        "const MODULES = {};",
        *('MODULES["one.js"] = (() => {', '/** @type {string} */ let kept = "//";', "const one = 1;"),
        *("return { one };", "})();"),
        *('MODULES["a/two.js"] = (() => {', 'const { one } = MODULES["one.js"];', "const two = one + one;"),
        *("return { two };", "})();"),
        *('MODULES["a/main.js"] = (() => {', 'const { two } = MODULES["a/two.js"];'),
        *('const { one } = MODULES["one.js"];', "return {  };", "})();"),
    ]


@pytest.mark.parametrize(
    "line", ["export let one = 1;", "export default 1;", 'import { a as b } from "./a.js";']
)
def test_what_is_not_understood_is_an_error(modules, line):
    modules |= {"odd.js": line, "a.js": ""}
    with pytest.raises(ValueError, match="cannot be joined"):
        joined("odd.js")


def test_the_whole_pad_weighs_under_60_kb(sqlite_server):
    addresses = ("/pad?lang=tr", f"/pad/{assets.fingerprint()}.js")
    answers = [httpx.get(sqlite_server.url + address).raise_for_status() for address in addresses]
    assert sum(answer.num_bytes_downloaded for answer in answers) < 57_000

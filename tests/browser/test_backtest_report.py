from playwright.sync_api import expect

from tests.support.browser import assert_sound
from tests.support.command import sandik
from tests.support.nights import country, small_first, write_night


def test_the_report_draws_its_charts_with_no_network(tmp_path, phone):
    night, report = country(1000), tmp_path / "report.html"
    write_night(tmp_path, night, small_first(night), choices=[f"</script><b>{name}" for name in "ABC"])
    assert sandik("backtest", tmp_path, "--report", report).returncode == 0
    requests = []
    phone.on("request", lambda request: requests.append(request.url))
    phone.goto(report.as_uri())
    expect(phone.locator(".plot .scatterlayer")).to_have_count(4)
    expect(phone.get_by_role("heading", name="The share of </script><b>")).to_be_visible()
    assert requests == [report.as_uri()]
    assert_sound(phone)

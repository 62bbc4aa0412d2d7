"""deploy/Caddyfile under a real Caddy on loopback, with a certificate of Caddy's own in place of a public one."""

import os
import shutil
import ssl
import subprocess
from contextlib import closing, suppress

import httpx
import pytest

from app.client import Client
from tests.support.command import ROOT
from tests.support.server import ADMIN_TOKEN, Server, bearer, eventually, expect_status, free_port, numbered

ON_LOOPBACK = """{{
    local_certs
    skip_install_trust
    auto_https disable_redirects
    default_bind 127.0.0.1
    https_port {port}
"""


@pytest.fixture(scope="module")
def behind_caddy(tmp_path_factory):
    """The server, a client that reaches it through Caddy from 127.0.0.1, and Caddy's log."""
    if shutil.which("caddy") is None:
        pytest.skip("Caddy is not installed")
    folder, port = tmp_path_factory.mktemp("caddy"), free_port()
    shipped = (ROOT / "deploy" / "Caddyfile").read_text(encoding="utf-8")
    (folder / "Caddyfile").write_text(
        shipped.replace("{\n", ON_LOOPBACK.format(port=port), 1), encoding="utf-8"
    )
    settings = {"SANDIK_TRUSTED_PROXIES": "*", "SANDIK_LOG_REQUESTS": "true"}
    with Server(folder / "sandik.db", environment=settings) as server, (folder / "log").open("wb") as log:
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "XDG_DATA_HOME": str(folder),
            "SANDIK_DOMAIN": "localhost",
            "SANDIK_UPSTREAM": f"127.0.0.1:{server.port}",
        }
        with subprocess.Popen(["caddy", "run"], cwd=folder, env=environment, stderr=log) as caddy:
            try:
                eventually(lambda: list(folder.glob("caddy/certificates/local/localhost/*.crt")))
                trust = ssl.create_default_context(cafile=folder / "caddy/pki/authorities/local/root.crt")
                address = f"https://localhost:{port}"
                with httpx.Client(
                    base_url=address, headers=bearer(ADMIN_TOKEN), verify=trust, timeout=60
                ) as https:
                    eventually(lambda: answers(https))
                    yield server, https, folder / "log"
            finally:
                caddy.terminate()


def answers(https):
    with suppress(httpx.TransportError):
        return https.get("/readyz").is_success


def test_live_updates_pass_through_one_by_one(behind_caddy):
    server, https, _ = behind_caddy
    election = server.election()
    client = Client(server.url)
    client.close()
    client.http = https
    tally = client.tally(election.id, "b1", "president")
    with closing(client.follow(f"{election.api}/boxes/b1/contests/president/detail/live")) as updates:
        next(updates)
        for votes in (1, 2, 3):
            tally.ballot("A")
            tally.send()
            assert next(updates)["analysis"]["counts"]["A"] == votes


def test_the_server_learns_the_scheme_and_the_callers_true_address(behind_caddy):
    server, https, _ = behind_caddy
    forged = {"X-Forwarded-For": "192.0.2.7", "X-Forwarded-Proto": "http"}
    signed_in = https.post("/api/v1/session", json={"token": ADMIN_TOKEN}, headers=forged)
    assert "Secure" in signed_in.headers["Set-Cookie"]
    assert "max-age" in signed_in.headers["Strict-Transport-Security"]
    [logged] = [line for line in server.log_lines if line.get("route") == "sign_in"]
    assert (logged["client"], logged["scheme"]) == ("127.0.0.1", "https")
    invite = expect_status(https.post(f"{server.election().api}/invites", json={"role": "viewer"}), 201)
    assert invite["url"].startswith(f"{https.base_url}".rstrip("/") + "/join#")


def test_taps_go_on_after_a_restart_and_caddy_logs_none(behind_caddy):
    server, https, log = behind_caddy
    election = server.election()
    server.stop()
    server.launch()
    path = f"{election.api}/boxes/b1/contests/president/tallies/t/events"
    eventually(lambda: https.post(path, json={"events": numbered("A")}).is_success)
    assert election.result()["counts"] == {"A": 1, "B": 0}
    assert ADMIN_TOKEN not in log.read_text()
    assert election.id not in log.read_text()

"""Only this computer's own programs, and the page itself, are answered."""

import pytest

from softgrade.web.guards import LARGEST_UPLOAD
from softgrade.web.server import _listen
from tests.web_server import HANDOUT, Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("drafts")).start()
    yield running
    running.close()


def test_the_server_listens_on_the_loopback_address_only():
    with _listen(0) as listener:
        assert listener.getsockname()[0] == "127.0.0.1"


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "school.example:{port}"},
        {"Host": "127.0.0.1.example:{port}"},
        {"Host": "127.0.0.1:1"},
        {"Host": "school.example:{port}", "Origin": "http://school.example:{port}"},
        {"Origin": "https://school.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
    ids=str,
)
def test_another_host_or_origin_can_neither_read_nor_write(server, headers):
    headers = {name: value.format(port=server.port) for name, value in headers.items()}
    assert server.send("GET", "/api/drafts", headers=headers).status == 403
    assert server.send("POST", "/api/drafts", HANDOUT.encode(), headers, name="a.md").status == 403
    assert server.get("/api/drafts") == []


@pytest.mark.parametrize("name", ["localhost", "127.0.0.1"])
def test_the_page_itself_is_answered_under_either_name(server, name):
    headers = {
        "Host": f"{name}:{server.port}",
        "Origin": f"http://{name}:{server.port}",
        "Sec-Fetch-Site": "same-origin",
    }
    assert server.send("GET", "/api/drafts", headers=headers).status == 200


def test_a_link_elsewhere_may_lead_to_the_page_but_not_frame_it(server):
    reply = server.send("GET", "/", headers={"Sec-Fetch-Site": "cross-site"})
    assert reply.status == 200
    assert "frame-ancestors 'none'" in reply.headers["Content-Security-Policy"]


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(server):
    reply = server.send("POST", "/api/drafts", None, {"Content-Length": str(LARGEST_UPLOAD + 1)}, name="a.pdf")
    assert (reply.status, "50 MB" in reply.json["detail"]) == (413, True)
    assert server.send("POST", "/api/drafts", None, {"Transfer-Encoding": "chunked"}, name="a.pdf").status == 411


@pytest.mark.parametrize("name", ["..%2Foutside", "..%5Coutside", "%00"])
def test_a_drafts_id_leads_to_no_other_file(server, name):
    outside = server.folder.parent / "outside.softgrade"
    outside.write_text("not a draft")
    assert server.send("DELETE", f"/api/drafts/{name}").status == 404
    assert outside.exists()

"""Whom the server answers, and what `view` refuses."""

import socket
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from viewer.viewing import command

import dynaeval


def status(address, path="/data/catalog", method="GET", body=None, **headers):
    """Whatever the headers say, the request goes to the test's own viewer."""
    place = urlsplit(address)
    connection = HTTPConnection(place.hostname, place.port)
    named = {name.replace("_", "-"): value.format(place.netloc) for name, value in headers.items()}
    connection.request(method, path, body, named)
    with connection.getresponse() as response:
        return response.status


def test_it_listens_on_loopback_and_answers_its_own_pages_tunnels_and_links(served):
    assert urlsplit(served).hostname == "127.0.0.1"
    assert status(served, Origin="http://{}", Sec_Fetch_Site="same-origin") == 200
    assert status(served, Host="localhost:9000") == 200
    assert status(served, "/", Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="document") == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example", "Origin": "http://localhost.other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "cross-site", "Sec_Fetch_Dest": "script"},
        {"Sec_Fetch_Site": "same-site", "Sec_Fetch_Dest": "iframe"},
    ],
)
def test_it_refuses_other_hosts_and_origins(served, headers):
    assert status(served, **headers) == status(served, "/", **headers) == 403


def test_a_post_must_name_its_origin(served):
    body = '{"person": "a", "game": "debate"}'
    assert status(served, "/blind/next", "POST", body, Origin="http://{}") == 200
    assert status(served, "/blind/next", "POST", body) == 403


def test_it_serves_no_file_of_the_run_and_explains_bad_requests(served):
    assert {status(served, path) for path in ("/run.sqlite", "/data/match/../../run.sqlite")} == {404}
    assert status(served, "/data/match/ffffffffffffffffffff") == 400
    assert status(served, "/blind/rate", "POST", "{", Origin="http://{}") == 400
    assert status(served, "/blind/rate", "POST", " " * 70_000, Origin="http://{}") == 413


def test_a_taken_port_and_a_folder_without_a_run_are_bad_input(run, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        busy = command("view", run.folder, "--port", taken.getsockname()[1])
    empty = command("view", tmp_path, "--port", 0)
    assert (busy.returncode, "--port" in busy.stderr) == (2, True)
    assert (empty.returncode, "holds no run" in empty.stderr) == (2, True)


def test_static_replaces_only_its_own_files(tmp_path):
    def publish(seed):
        run = dynaeval.run(
            {"models": ["bot/random"], "games": ["dilemma"], "trials": 1, "seed": seed}, tmp_path / "run"
        )
        return command("view", run.folder, "--static", out).returncode, [
            match["id"] for match in run.matches()
        ]

    out = tmp_path / "site"
    out.mkdir()
    (out / "index.html").write_text("mine")
    assert publish(1)[0] == 2
    (out / "index.html").rename(out / "CNAME")
    assert publish(1)[0] == 0
    code, ids = publish(2)
    assert code == 0
    assert [file.stem for file in (out / "dynaeval-data" / "match").iterdir()] == ids
    assert (out / "CNAME").read_text() == "mine"

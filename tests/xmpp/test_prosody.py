import socket
import stat
import subprocess
from contextlib import suppress

import psutil
from cryptography import x509

from agents.client import connect
from ontology.errors import NotReady
from tests.support.processes import Society
from tests.support.waiting import eventually, until
from xmpp import certificates, prosody


def test_nothing_but_tls_is_offered_before_tls(server):
    with socket.create_connection(("127.0.0.1", server.home.server().port)) as connection:
        streams = "xmlns='jabber:client' xmlns:stream='http://etherx.jabber.org/streams'"
        connection.sendall(f"<stream:stream to='society.test' version='1.0' {streams}>".encode())
        features = b""
        while b"</stream:features>" not in features:
            features += connection.recv(4096)
    assert b"<required/></starttls>" in features
    assert b"mechanism" not in features
    assert b"register" not in features


def test_the_published_pid_is_prosodys_own_and_it_listens_on_one_loopback_port(server):
    published = server.home.server()
    process = psutil.Process(published.pid)
    assert "prosody -F" in " ".join(process.cmdline())
    listening = [tuple(end.laddr) for end in process.net_connections() if end.status == psutil.CONN_LISTEN]
    assert listening == [("127.0.0.1", published.port)]


def test_the_config_has_the_settings_that_only_speed_would_show(server):
    config = (server.folder / "prosody" / "prosody.cfg.lua").read_text()
    assert "nagle = false" in config
    assert "threshold = 400" in config


def test_only_the_owner_reads_the_home(server):
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in server.folder.rglob("*")}
    assert {"operator", "ca.key", "store.db", "log.db"} <= modes.keys()
    assert not {name for name, mode in modes.items() if mode & 0o077}


async def test_a_home_may_have_any_characters_in_its_path(tmp_path):
    with Society(tmp_path / 'my "home" é\\ 100% ?#').serve() as society:
        async with society.client() as client:
            assert client.online.is_set()


def test_an_agent_exits_cleanly_on_sigterm_and_with_the_cause_on_a_failure(server):
    with server.background("agent", "CorAg") as corag:
        until(lambda: server.run("status", "CorAg", status=None).returncode == 0)
        corag.terminate()
        assert corag.wait(30) == 0
    server.home.password_file("CorAg").write_text("wrong")
    assert "did not let corag@society.test in" in server.run("agent", "CorAg", status=1).stderr


async def test_a_running_server_renews_its_certificate_and_clients_keep_trusting_it(server):
    async def serial():
        with suppress(NotReady):
            async with connect(login) as client:
                return client.client.transport.get_extra_info("peercert")["serialNumber"]

    async def is_renewed():
        return await serial() not in (first, None)

    login, config = server.login(), server.folder / "prosody" / "prosody.cfg.lua"
    server.process.kill()
    server.process.wait()
    config.write_text(config.read_text().replace(f"renew_after = {prosody.RENEW_S}", "renew_after = 2"))
    with subprocess.Popen([prosody.executable(), "-F", "--config", config], stdout=subprocess.DEVNULL) as again:
        try:
            first = await eventually(serial)
            await eventually(is_renewed)
        finally:
            again.kill()


def test_an_authority_near_its_end_is_renewed_under_the_same_key(tmp_path, monkeypatch):
    def authority():
        return x509.load_pem_x509_certificate((tmp_path / "ca.crt").read_bytes())

    with monkeypatch.context() as long_ago:
        long_ago.setattr(certificates, "AUTHORITY_DAYS", 30)
        certificates.issue(tmp_path, "localhost")
    old = authority()
    certificates.issue(tmp_path, "localhost")
    assert (authority().not_valid_after_utc - old.not_valid_after_utc).days > 7000
    x509.load_pem_x509_certificate((tmp_path / "server.crt").read_bytes()).verify_directly_issued_by(old)

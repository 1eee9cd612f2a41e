import json
import os
import ssl
import subprocess
import sys
from contextlib import ExitStack

import trustme
from aiosmtpd.smtp import AuthResult

from bpm_tasks._util.resources import DAGS
from tests.servers import mail_server

SEND = """
import json, os, sys
from bpm_mail import send_mail
for name, connection in json.loads(sys.argv[1]).items():
    os.environ["AIRFLOW_CONN_SMTP_DEFAULT"] = json.dumps(connection)
    try:
        send_mail(["lab@example.org"], name, "<p>News</p>")
    except OSError as error:
        print(name, error)
"""


def test_a_connection_as_the_docs_have_it_reaches_each_kind_of_server(tmp_path):
    authority, logins = trustme.CA(), []
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")

    def tls(issuer):
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        issuer.issue_cert("127.0.0.1").configure_cert(context)
        return context

    def accept(server, session, envelope, mechanism, login):
        logins.append(login.login.decode())
        return AuthResult(success=True)

    kinds = {
        "ssl": {"ssl_context": tls(authority)},
        "starttls": {"tls_context": tls(authority), "require_starttls": True},
        "relay": {},
        "unencrypted": {},
        "untrusted": {"tls_context": tls(trustme.CA())},
    }
    with ExitStack() as servers:
        connections, mails = {}, {}
        for name, options in kinds.items():
            server = mail_server(authenticator=accept, auth_require_tls=False, **options)
            port, mails[name] = servers.enter_context(server)
            login = {} if name == "relay" else {"login": name, "password": "secret"}
            extra = {"from_email": "bpm@example.org"}
            connections[name] = {"conn_type": "smtp", "host": "127.0.0.1", "port": port}
            connections[name] |= {"extra": extra, **login}
        told = {"AIRFLOW_HOME": str(tmp_path), "SSL_CERT_FILE": str(tmp_path / "ca.pem")}
        shown = subprocess.check_output(
            [sys.executable, "-c", SEND, json.dumps(connections)],
            cwd=DAGS,
            env=os.environ | told,
            text=True,
        )
    assert [name for name, received in mails.items() if received] == ["ssl", "starttls", "relay"]
    assert logins == ["ssl", "starttls"]
    assert "unencrypted 127.0.0.1 offers no encryption" in shown
    assert "untrusted [SSL: CERTIFICATE_VERIFY_FAILED]" in shown

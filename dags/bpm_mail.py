"""Mail through the Connection `smtp_default`, with whichever encryption its server speaks.

Airflow's hook turns on both SSL and STARTTLS unless told otherwise, and no server takes both.
"""

import smtplib
import ssl
from collections.abc import Sequence

from airflow.configuration import conf
from airflow.providers.smtp.hooks.smtp import SmtpHook

_NEVER_SSL_PORTS = (25, 587)


class _Hook(SmtpHook):
    def __init__(self, connection_id: str, encryption: str) -> None:
        super().__init__(connection_id)
        self._encryption = encryption

    @property
    def use_ssl(self) -> bool:
        return self._encryption == "ssl"

    @property
    def smtp_starttls(self) -> bool:
        return self._encryption == "starttls"


def send_mail(to: Sequence[str], subject: str, html: str) -> None:
    connection_id = conf.get("email", "email_conn_id", fallback=SmtpHook.default_conn_name)
    connection = SmtpHook.get_connection(connection_id)
    no_ssl, no_starttls = (connection.extra_dejson.get(f"disable_{n}") for n in ("ssl", "tls"))
    allowed = {
        "ssl": not no_ssl and connection.port not in _NEVER_SSL_PORTS,
        "starttls": not no_starttls,
        "none": not connection.password or (no_ssl and no_starttls),
    }
    for encryption in filter(allowed.__getitem__, allowed):
        try:
            with _Hook(connection_id, encryption) as hook:
                hook.send_email_smtp(to=list(to), subject=subject, html_content=html)
            return
        except ssl.SSLError as error:
            if encryption != "ssl" or isinstance(error, ssl.SSLCertVerificationError):
                raise
        except smtplib.SMTPNotSupportedError:
            if encryption != "starttls":
                raise
    raise smtplib.SMTPException(
        f"{connection.host} offers no encryption that {connection_id} allows, so its password was "
        "not sent. To send it unencrypted, set the extras disable_ssl and disable_tls."
    )

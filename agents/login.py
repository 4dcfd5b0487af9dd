"""How an agent finds its society and proves who it is."""

from ontology.accounts import jid_of
from ontology.errors import NotReady, WaymootError
from waymoot.home import Home
from xmpp.login import Login


def login_as(name: str, home: Home) -> Login:
    """The named account of the society in `home`. Each part has a setting that takes its place."""
    settings = home.settings
    jid = (settings.jid or jid_of(name, settings.xmpp_domain)).lower()
    port = settings.xmpp_port or home.server().port
    file = settings.password_file or home.password_file(jid.partition("@")[0])
    try:
        password = file.read_text(encoding="utf-8").strip()
    except FileNotFoundError:
        if settings.jid or settings.password_file:
            raise WaymootError(f"there is no password file {file}; check WAYMOOT_PASSWORD_FILE") from None
        raise NotReady(f"there is no password file {file}; start the society with `waymoot up`") from None
    return Login(jid, password, settings.xmpp_host, port, home.ca_file)

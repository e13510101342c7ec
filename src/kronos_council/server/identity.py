"""Who is calling. The owner's rights come only from the token, never from an address."""

import hashlib
import hmac
import secrets
from ipaddress import IPv6Address, ip_address, ip_network

from itsdangerous import BadSignature, Signer
from starlette.requests import HTTPConnection

from kronos_council.core.messages import Message
from kronos_council.core.summaries import Visitor
from kronos_council.server.problems import forbidden

OWNER_COOKIE, VISITOR_COOKIE = "kronos_owner", "kronos_visitor"
IPV6_PREFIX = 56
"""What a provider usually gives one home, which can use any address in it."""

_COOKIE_SECONDS = 365 * 86_400


class Identities:
    """`secret` is shared by all servers on a database, so each knows the others' cookies."""

    def __init__(self, owner_token: str, secret: str, *, token_lasts: bool) -> None:
        self._secret = secret.encode()
        self._signer = Signer(secret, salt="visitor", digest_method=hashlib.sha256)
        self._token = self._digest("owner", owner_token)
        # The cookie proves that the token was shown, without holding it. A token that was made
        # up at start is good until the exit, but the browser that showed it stays the owner's.
        self._owner_proof = self._token if token_lasts else self._digest("default owner", "")

    def identify(self, request: HTTPConnection) -> tuple[Visitor | None, str | None]:
        """The visitor, or None for the owner; and the cookie to set, if the visitor is new."""
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            self._check(token)
            return None, None
        if _same(request.cookies.get(OWNER_COOKIE, ""), self._owner_proof):
            return None, None
        network = self._digest("network", _network(request.client.host if request.client else ""))
        try:
            known = self._signer.unsign(request.cookies.get(VISITOR_COOKIE, "")).decode()
        except BadSignature:
            new = secrets.token_urlsafe(16)
            cookie = _cookie(request, VISITOR_COOKIE, self._signer.sign(new).decode())
            return Visitor(id=new, network=network), cookie
        return Visitor(id=known, network=network), None

    def owner_cookie(self, request: HTTPConnection, token: str) -> str:
        self._check(token)
        return _cookie(request, OWNER_COOKIE, self._owner_proof)

    def _check(self, token: str) -> None:
        if not _same(self._digest("owner", token.strip()), self._token):
            raise forbidden(Message("server.wrong_token"))

    def _digest(self, purpose: str, text: str) -> str:
        return hmac.digest(self._secret, f"{purpose}:{text}".encode(), "sha256")[:16].hex()


def _same(given: str, right: str) -> bool:
    return hmac.compare_digest(given.encode(), right.encode())


def _network(host: str) -> str:
    try:
        address = ip_address(host)
    except ValueError:
        return "unknown"
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or ip_network((address.packed, IPV6_PREFIX), strict=False))
    return str(address)


def _cookie(request: HTTPConnection, name: str, value: str) -> str:
    # Any proxy is believed in this, since a lie could only lose the liar their own cookie.
    schemes = request.scope["scheme"], request.headers.get("x-forwarded-proto", "").lower()
    secure = "; Secure" if "https" in schemes else ""
    return f"{name}={value}; Path=/; Max-Age={_COOKIE_SECONDS}; HttpOnly; SameSite=Lax{secure}"

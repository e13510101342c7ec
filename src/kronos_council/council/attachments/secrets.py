"""Telling the files that look as if they hold a key. A false alarm costs only a second `--file`."""

import re

_NAME = re.compile(
    r"(?:^|/)(?:id_(?:rsa|dsa|ecdsa|ed25519)\w*|kubeconfig|_netrc|htpasswd"
    r"|[\w.-]*(?:secrets?|credentials?|passwords?|tokens?|api[_-]?keys?)"
    r"(?:\.(?:json|ya?ml|toml|ini|cfg|conf|csv|txt|xml|properties))?"
    r"|[^/]*\.(?:env(?:\.\w+)?|pem|key|ppk|p8|p12|pfx|jks|keystore|kdbx|ovpn|tfvars|tfstate))$",
    re.IGNORECASE,
)
_KNOWN_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY|PuTTY-User-Key-File|AGE-SECRET-KEY-1"
    r"|\b(?:A[KS]IA[0-9A-Z]{16}|AIza[\w-]{35}|(?:sk|xox[abprs]|glpat|pypi)-(?=[\w-]{0,40}\d)[\w-]{20}"
    r"|(?:gh[opsur]|github_pat|hf|npm|gsk|[rs]k_live)_(?=\w{0,40}[A-Z\d])\w{24}|eyJ[\w-]{15,500}\.eyJ)"
    r"|://[^\s/:@]{0,100}:(?![$<{%*]|pass(?:word)?@)[^\s/@]{6,200}@"
)
# A literal of letters and digits, given to a name that says what it is.
_ASSIGNED = re.compile(
    r"(?:secret|passw(?:or)?d|token|(?:api|access|account|private)[_-]?key)\w{0,20}"
    r"[\"']?[ \t]{0,20}(?::[ ]str[ ])?[:=][ \t]{0,20}"
    r"(?:[\"'](?=[^\s\"']{0,200}\d)(?=[^\s\"']{0,200}[a-z])[^\s\"'${<]{8,200}[\"']"
    r"|(?=[\w+/=-]{0,200}\d)(?=[\w+/=-]{0,200}[a-z])[\w+/=!@#-]{12,200}(?:;|$))",
    re.IGNORECASE | re.MULTILINE,
)


def looks_secret(name: str, text: str) -> bool:
    return bool(_NAME.search(name) or _KNOWN_KEY.search(text) or _ASSIGNED.search(text))

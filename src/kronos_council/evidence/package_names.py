"""The names of packages and modules, as they are typed, installed and imported."""

import re
import sys

PYTHON = "python"
"""The package that stands for the standard library."""

NAME = re.compile(r"[a-z0-9](?:[\w.-]{0,198}[a-z0-9])?", re.ASCII | re.IGNORECASE)

# Top-level modules of some Python 3 that the running one may lack.
_OTHER_PYTHONS = """
    aifc annotationlib asynchat asyncore audioop binhex cgi cgitb chunk compression crypt distutils
    dummy_threading formatter imghdr imp lib2to3 macpath mailcap msilib nis nntplib ossaudiodev
    parser pipes profiling smtpd sndhdr spwd sre_compile sre_constants sre_parse sunau symbol
    telnetlib uu xdrlib
"""
_STANDARD = sys.stdlib_module_names.union(_OTHER_PYTHONS.split())
OF_PYTHON_2 = """
    BaseHTTPServer ConfigParser Cookie HTMLParser Queue SimpleHTTPServer SocketServer StringIO
    Tkinter __builtin__ _winreg cPickle cStringIO commands cookielib copy_reg httplib thread urllib2
    urlparse xmlrpclib
""".split()  # noqa: SIM905
"""Modules that code for both Pythons tries first."""

# Well-known modules whose own name, on a public index, is someone else's package or nobody's.
INSTALLED_AS = {
    "attr": "attrs",
    "bio": "biopython",
    "bs4": "beautifulsoup4",
    "bson": "pymongo",
    "crypto": "pycryptodome",
    "cv2": "opencv-python",
    "dateutil": "python-dateutil",
    "dns": "dnspython",
    "docx": "python-docx",
    "dotenv": "python-dotenv",
    "fitz": "pymupdf",
    "git": "gitpython",
    "github": "pygithub",
    "gridfs": "pymongo",
    "jose": "python-jose",
    "jwt": "pyjwt",
    "magic": "python-magic",
    "mysqldb": "mysqlclient",
    "nacl": "pynacl",
    "openssl": "pyopenssl",
    "pil": "pillow",
    "pkg-resources": "setuptools",
    "pptx": "python-pptx",
    "rest-framework": "djangorestframework",
    "serial": "pyserial",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "telegram": "python-telegram-bot",
    "yaml": "pyyaml",
    "zmq": "pyzmq",
}


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def name_in(requirement: str) -> str:
    """The canonical name that a requirement begins with, or "" if it begins with none."""
    match = NAME.match(requirement.lstrip("`'\" \t"))
    return canonical(match[0]) if match else ""


def is_standard(module: str) -> bool:
    """Whether a module is in the standard library of any Python from 3.7 on."""
    return module.partition(".")[0] in _STANDARD

"""Secrets in the shapes that services issue, made at run time so that no scanner finds one here.

In a shape, `<b36>` is 36 random characters of the alphabet `b`.
"""

import re
import string

_BASE62 = string.ascii_letters + string.digits
_ALPHABETS = {
    "b": _BASE62,
    "d": string.digits,
    "h": "0123456789abcdef",
    "l": string.ascii_lowercase,
    "p": _BASE62 + "!#$%&*+-.=?@^_~",
    "s": _BASE62 + "+/",
    "u": _BASE62 + "-_",
    "U": string.ascii_uppercase + "234567",
}
_PEM = (
    "-----BEGIN {0}PRIVATE KEY-----{1}MII<s61>{1}<s64>{1}<s22>=="
    + "{1}-----END {0}PRIVATE KEY-----"
)

# These are to be known wherever they stand.
TOKENS = [
    *"""
    AKIA<U16> ASIA<U16> ABSK<s120> <b3>8Q~<u34> AIza<u35> GOCSPX-<u28> ya29.<u120>a 1//0<u100>
    dop_v1_<h64> LTAI<b20> HRKU-AA<u58> fo1_<u43> nfp_<b36> sha256~<u43> tskey-auth-<b12>-<b32>
    ghp_<b36> gho_<b36> ghs_<b36> github_pat_<b22>_<b59> glpat-<u20> glpat-<u50>.01.<h9> gldt-<u20>
    glrt-<u20> glptt-<h40> GR1348941<u20> ATATT3<u180>=<U8> xoxb-<d12>-<d12>-<b24>
    xoxp-<d12>-<d12>-<d12>-<h32> xapp-1-<U11>-<d13>-<h64> xoxe.xoxp-1-<U164> <d10>:AA<u33>
    MT<b22>.<u6>.<u20>7<u17> sk-<b48> sk-proj-<u74>T3BlbkFJ<u74> sk-ant-api03-<u93>AA gsk_<b52>
    xai-<b80> pplx-<b48> r8_<b37> lin_api_<b40> ntn_<d11><b35> dapi<h32> shpat_<h32> pul-<h40>
    sbp_<h40> sntryu_<h64> sntrys_eyJ<s100>_<s43> sgp_<h16>_<h40> lsv2_pt_<h32>_<h10>
    PMAK-<h24>-<h34> glsa_<b32>_<h8> glc_<s100> ops_eyJ<s250> figd_<u40> pscale_pw_<u43> NRAK-<U27>
    dt0c01.<U24>.<U64> pat<b14>.<h64> SG.<u22>.<u43> xkeysib-<h64>-<b16> SK<h32> key-<h32>
    <h32>-us14 sk_live_<b24> rk_test_<b99> whsec_<b32> sq0atp-<u22> hvs.CAES<u90> hvb.<u140>
    <b14>.atlasv1.<b67> dp.pt.<b43> AGE-SECRET-KEY-1<U58> npm_<b36> pypi-AgE<u150> hf_<b34>
    rubygems_<h48> dckr_pat_<u27> oy2<h43> AKCp<b69> eyJ<u30>.eyJ<u60>.<u43>
    """.split(),  # noqa: SIM905
    _PEM.format("RSA ", "\n"),
    _PEM.format("OPENSSH ", "\n    "),
    _PEM.format("", "\\n"),
    _PEM.format("EC ", " "),
    _PEM.format("", "\n").partition("\n-----END")[0],
]
AROUND_TOKENS = ["It was {} that leaked.", "`{}`", 'X="{}"', "({})"]

# These are known by their place alone.
PASSWORDS = ["<b12>", "<b1><p14><b1>", "<l6><d2>", "<l5>@<l4>.<d3>", "<h32>"]
AROUND_PASSWORDS = [
    "password={}",
    "DB_PASS={} make",
    'password  = "{}"',
    "password: {}",
    '{{"password": "{}"}}',
    "'passwd' => '{}',",
    'password: str = "{}"',
    "**Password:** `{}`",
    "Server=db;User Id=sa;Pwd={};Encrypt=true",
    "<password>{}</password>",
    "psql --password {} -h db",
    "mysql -u root -p{} shop",
    "curl -u admin:{} https://example.com",
    "postgres://app:{}@db.example.com:5432/shop",
    "redis://:{}@cache",
    "machine example.com login ada password {}",
    "CREATE USER app IDENTIFIED BY '{}'",
    "The password is {}.",
    'connect(password=\n    "{}")',
    'PASSWORD = (\r\n    "{}"\r\n)',
    'connect(password=\n    "{}", port=1)',
    '{{"password":\n"{}"}}',
    "password:\n  {}\n",
    "password: >-\n  {}\n",
    '- name: DB_PASSWORD\n  value: "{}"\n',
]
KEYS = ["<h32>", "<b40>", "<s40>", "<u43>", "<h8>-<h4>-<h4>-<h4>-<h12>", "<s86>=="]
AROUND_KEYS = [
    "aws_secret_access_key = {}",
    "export API_KEY={}",
    "client_secret: '{}'",
    "SECRET_KEY_BASE={}",
    '"accessToken": "{}"',
    "X-Api-Key: {}",
    "Authorization: Bearer {}",
    "Authorization: Basic {}",
    "https://example.com/a?token={}&page=2",
    "AccountName=shop;AccountKey={};EndpointSuffix=example.com",
    "//registry.example.com/:_authToken={}",
    "deploy --token {}",
    "Our API key is {}.",
]
GROUPS = {
    "tokens and private keys": (TOKENS, AROUND_TOKENS),
    "passwords": (PASSWORDS, AROUND_PASSWORDS),
    "keys without a prefix": (KEYS, AROUND_KEYS),
}


def make(shape, random):
    def fill(part):
        return "".join(random.choices(_ALPHABETS[part[1]], k=int(part[2])))

    return re.sub(r"<(\w)(\d+)>", fill, shape)

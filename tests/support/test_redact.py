import pytest
from hypothesis import given
from hypothesis import strategies as st

from unreflected_daemon.sessions import excerpt
from unreflected_daemon.support.redact import MARK, redact

RANDOM = "q7Xk2" * 8
PREFIXES = ["sk-ant-api03-", "sk-proj-", "sk-", "sk_live_", "github_pat_", "glpat-", "npm_", "hf_"]
PREFIXES += ["gh" + "p_", "xox" + "b-", "AI" + "za", "eyJ" + RANDOM + "."]
KEY_LINES = [f"-----{end} RSA PRIVATE KEY-----" for end in ("BEGIN", "END")]


@pytest.mark.parametrize(
    "token", [*(prefix + RANDOM for prefix in PREFIXES), "AK" + "IA" + "Q7" * 8]
)
def test_tokens_in_prose(token):
    assert redact(f"İ used {token}, then left") == f"İ used {MARK}, then left"


@pytest.mark.parametrize(
    "template",
    [
        "postgres://app:{}@db/main",
        "redis://:{}@cache:6379",
        "https://me:a@{}@host/x",
        "curl -H 'Authorization: Bearer {}' x",
        "Authorization: Basic {}",
        "curl -u admin:{} x",
        "mysql -u root -p{} app",
        "login --password {} now",
        "export DB_PASSWORD={}",
        "İİ AWS_SECRET_ACCESS_KEY={} aws",
        '{{"apiKey": "{}"}}',
        '{{\\"client_secret\\":\\"{}\\"}}',
        "x-api-key: {}",
        "my password is {}",
        "https://x.test/a?b=1&token={}",
        "//registry/:_authToken={}",
        "DB_PASSWORD_STAGING={}",
        "API_KEY_PROD={} npm start",
        "SECRET_KEY_2={}",
        "GITLAB_TOKEN_RO={}",
        "then run PASS={}",
        'db_password      = "{}"',
        "STRIPE_SECRET:       {}",
        'API_KEY: str = "{}"',
        'const password: string = "{}"',
        "os.environ['API_KEY'] = '{}'",
        "- name: DB_PASSWORD\n  value: {}",
        '{{"name": "API_TOKEN", "value": "{}"}}',
        '<add key="DbPassword" value="{}"/>',
        "<password>{}</password>",
        "**Password:** {}",
        "**Password**: `{}`",
        "| password | {} |",
        "password: |\n  {}",
        "DB_PASSWORD='Abc({}'",
        "DB_PASSWORD=a1;{}",
        "DB_PASSWORD=*{}",
        'password = "%{}"',
        'password = "it\'s {}"',
        "Server=db;Pwd={};Database=app",
        "ENV DB_PASSWORD {}",
        "ALTER ROLE app PASSWORD '{}';",
        'client.setPassword("{}")',
        "define('DB_PASSWORD', '{}');",
        "dbPasswordProd: {}",
        "curl -H 'Authorization: {}Uz4Bhie' x",
        "curl http://x.test \\\n  -u admin:{}",
        "curl -su 'admin:{}' x",
        "redis-cli -h db -a {} ping",
        "mongosh app -u admin -p {}",
        "sqlcmd -U sa -P '{}'",
        "ldapsearch -x -w {}",
        "az login -u me -p {}",
        "sshpass -p {} ssh -p 22 db",
        "SSHPASS={} sshpass -e",
        "keytool -storepass {}",
        "openssl rsa -passin pass:{}",
        "printf '%s' {} | docker login --password-stdin",
        "htpasswd -bc users me {}",
        "sqlplus app/{}@db",
        "app_user:{}@tcp(db:3306)/app",
        "machine x login me password {}",
    ],
)
def test_secrets_known_by_their_surroundings(template):
    secret = "hun" + "ter2Zx9"
    cleaned = redact(template.format(secret))
    assert secret not in cleaned and cleaned.count(MARK) == 1
    assert cleaned.startswith(template.format(secret)[:8])


@pytest.mark.parametrize("kept", [slice(None), slice(0, 3), slice(1, None)])
def test_private_keys_whole_or_cut(kept):
    lines = [KEY_LINES[0], RANDOM, RANDOM, KEY_LINES[1]][kept]
    assert redact("key:\n" + "\n".join(lines)) == f"key:\n{MARK}"


@pytest.mark.parametrize(
    "text",
    [
        "SyntaxError: Unexpected token: '<'",
        "max_tokens=4096 and input_tokens: 1200",
        "password: string;",
        "const token = await getToken(user)",
        "API_KEY=$API_KEY make run",
        "apiKey: process.env.API_KEY,",
        "12 passed, pass: 4000",
        "commit 63679d4f0a1b2c3d4e5f60718293a4b5c6d7e8f9",
        "task-runner-configuration-for-v2-builds",
        "http://localhost:3000/@vite/client",
        "git@github.com:me/app.git",
        "mkdir -p build && pwd: /home/dev",
        "KeyError: 'settings_version2'",
        "TOKEN_URL=https://x.test/oauth2/v1 PASSWORD_MIN_LENGTH=1024",
        "secretName: tls-cert-2024",
        "--password-file secrets.txt",
        "docker run --name mongo -p 27017:27017 mongo",
        "mysql -u root -p shop",
        "mysql shop && cp -pr a b",
        "redis-cli ping && ls -a docs",
        'redis-cli -a "$REDIS_PASSWORD" ping',
        "--- PASS: TestParse2Files (0.00s)",
        "bypass=enabled2024",
        "author: someone1234567890abc",
        "sortKey: 'created_2024_v2'",
        "Authorization: required",
        "password: ${{ secrets.DB }}",
    ],
)
def test_ordinary_text_is_untouched(text):
    assert redact(text) == text


@given(st.integers(0, 250))
def test_a_cut_never_leaves_part_of_a_secret(offset):
    assert RANDOM[:5] not in excerpt.opening("x " * (offset // 2) + PREFIXES[-4] + RANDOM, 200)


@given(st.text())
def test_redacting_twice_changes_nothing(text):
    once = redact(f"password={RANDOM} {text}")
    assert redact(once) == once

"""Every secret here is made up."""

import shlex

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from benchctl_spec.secrets.masking import Secrets
from benchctl_spec.secrets.recognising import is_secret_name
from benchctl_spec.secrets.texts import mask_spec, mask_text

SECRET_NAMES = """API_TOKEN GITHUB_TOKEN_RO PGPASSWORD MYSQL_PWD DB_PASS dbPassword password2 token
AWS_SECRET_ACCESS_KEY OPENAI_API_KEY STRIPE_KEY apikey X-Api-Key SECRET_KEY_BASE client_secret
SSHPASS REDISCLI_AUTH Authorization passphrase AZURE_DEVOPS_PAT API_KEY_STAGING KEY"""
OTHER_NAMES = """MAX_TOKENS TOKENIZERS_PARALLELISM tokens_per_second token_count PASSWORD_FILE key
KEY_SIZE SORT_KEY PUBLIC_KEY SSH_AUTH_SOCK AUTH_MODE auth PWD OLDPWD PATH PYTHONHASHSEED passes
OMP_NUM_THREADS secret_key_size BYPASS MONKEY AUTHOR eos_token password-stdin security"""


def test_names_tell_secrets_from_the_method():
    assert [name for name in SECRET_NAMES.split() if not is_secret_name(name)] == []
    assert [name for name in OTHER_NAMES.split() if is_secret_name(name)] == []


@pytest.mark.parametrize(
    "masked",
    [
        "psql postgres://ann:***@db:5432/shop",
        "redis://:***@cache",
        "exec:docker exec -i -e API_TOKEN=*** -e THREADS=4 box",
        "exec:env 'DB_PASSWORD=***' nice",
        'exec:env DB_PASSWORD="***" nice',
        "exec:kubectl --token *** exec -i pod --",
        "exec:kubectl --token=*** exec -i pod --",
        "exec:sshpass -p *** ssh -p 22 pi",
        "mysql -u root -p*** shop",
        "curl -s -u ann:*** localhost",
        "curl -H 'Authorization: Bearer ***' localhost",
        "curl -H 'X-Api-Key: ***' 'localhost/?page=2&access_token=***&n=1'",
        """curl -d '{"user": "ann", "password": "***"}' localhost""",
        "connect(user='ann', password='***')",
        'api_key = "***"',
        "env={API_TOKEN: ***, N: 4}",
    ],
)
@pytest.mark.parametrize("secret", ["Zq7-made.up_41", "abc", "p@ss!w0rd#"])
def test_a_secret_in_a_line_is_masked_and_nothing_else(masked, secret):
    assert mask_text(masked.replace("***", secret)) == masked


@pytest.mark.parametrize(
    "line",
    [
        "sort --key=2 data",
        "ffmpeg -pass 2 -i in.mp4",
        "psql --no-password shop",
        "exec:docker exec -u root:root -i box",
        "ssh://pi@host:2222",
        "http://localhost:8080/users/ann@example.invalid",
        'curl -H "Authorization: Bearer $API_TOKEN" -u "$USER:${PASSWORD}" localhost',
        "TOKEN={env:API_TOKEN} postgres://ann:{env:PASSWORD}@db",
        "USE_TOKEN=true SECRET=0 TOKEN=$(cat file)",
        "unexpected token: comma",
        "sorted(rows, key=len); check(password=typed, token=make())",
    ],
)
def test_the_method_stays_visible(line):
    assert mask_text(line) == line


def test_a_usual_password_is_masked_only_where_it_is_one():
    spec = "arms: {postgres: {env: {PGPASSWORD: postgres}, url: 'postgres://postgres:postgres@db'}}"
    assert mask_spec(spec) == (
        """arms: {postgres: {env: {PGPASSWORD: "***"}, url: 'postgres://postgres:***@db'}}"""
    )


def test_a_spec_keeps_its_form_and_stays_yaml():
    spec = r"""
x-shared: &shared made-up-1  # was: OLD_API_TOKEN=made-up-2
env: {API_TOKEN: *shared, AUTH_TOKEN: {which}, LEVEL: 9}
sweep: {password: [ab, cd], which: [made-up-3]}
secret: "made\x2dup\x2d4"
private_key: |
  made-up-line-5
  made-up-line-6
labels: {token: With a token}
"""
    masked = mask_spec(spec)
    assert "made" not in masked and "# was: OLD_API_TOKEN=***" in masked
    read = yaml.safe_load(masked)
    assert read["env"]["LEVEL"] == 9 and read["labels"] == {"token": "With a token"}
    assert read["sweep"]["password"] == ["***", "***"]


def test_a_spec_that_is_no_yaml_is_masked_too():
    assert "sesame" not in mask_spec("a: [\n\tb: }\n  password: sesame\n")


@given(st.text(st.characters(min_codepoint=32, max_codepoint=300), min_size=1, max_size=20))
def test_no_quoting_or_cut_gives_a_secret_away(odd):
    secret = f"Qx7Zk2Wv9{odd}Jm4Ty8Hb3"
    secrets = Secrets({secret: "***"})
    script = f"login {shlex.quote(secret)}"
    for said in (repr(secret), shlex.join(["sh", "-c", script]), secret[:-3], secret[3:]):
        hidden = secrets.hide_output(f"error\n{said}\n")
        assert "Qx7Zk2" not in hidden and "Ty8Hb3" not in hidden

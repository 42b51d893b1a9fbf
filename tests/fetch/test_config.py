import pytest

from tests.fetch.conftest import manifest_of
from tests.fetch.servers import TOKEN, Answer, Edgar, GitHub, Numbered, Stripe
from tests.support.programs import ROOT, Program


@pytest.mark.parametrize(
    ("name", "url"),
    [
        ("issues", "https://api.github.com/repos/OWNER/REPO/issues"),
        ("charges", "https://api.stripe.com/v1/charges"),
        ("revenues", "https://data.sec.gov/api/xbrl/companyconcept/CIK0000320193/us-gaap/Revenues.json"),
        ("shipments", "https://api.example.com/v2/shipments"),
    ],
)
def test_a_dry_run_of_the_shipped_examples(tmp_path, name, url):
    with Program("filedge-fetch", tmp_path) as program:
        result = program("--config", ROOT / "examples/sources.yaml", "--source", name, "--dry-run")
    plan = f"[dry-run] {name}: would fetch from cursor None; target file ~ {name}-none-none-DRYRUN.ndjson"
    assert result.stdout == f"{plan}\nGET {url}\n"
    assert list(tmp_path.iterdir()) == []


def test_a_dry_run_sends_nothing_and_shows_the_cursor(new_scene):
    scene = new_scene(Numbered)
    scene.api.add(7)
    scene.fetch()
    scene.api.plan({})
    assert scene.fetch("--dry-run", "--json").json["cursor"] == "7"
    assert scene.api.requests == []


@pytest.mark.parametrize("value", ["", " \n"])
def test_an_unset_token_stops_the_run_before_any_request(new_scene, value):
    scene = new_scene(GitHub)
    assert "API_TOKEN is not set" in scene.fetch(env={"API_TOKEN": value}, expect=1).stderr
    assert scene.api.requests == []


def test_secrets_are_sent_and_never_shown(new_scene):
    scene = new_scene(Numbered, headers={"X-Key": "env:API_TOKEN"}, query={"key": "env:API_TOKEN", "since": 1})
    scene.api.add(1, 2)
    scene.api.plan({1: Answer(b"", 503), 2: Answer(b"", 429), 3: Answer({"message": f"bad key {TOKEN}"}, 401)})
    refused, fetched = scene.fetch("--json", expect=1), scene.fetch("--json")
    assert "bad key ***" in refused.stderr
    assert scene.api.requests[0].headers["x-key"] == scene.api.requests[0].query["key"] == TOKEN
    assert scene.records() == [{"id": 2, "seq": 2}]
    written = [path.read_text("latin-1") for path in scene.folder.rglob("*") if path.is_file()]
    assert TOKEN not in "".join([refused.stdout, refused.stderr, fetched.stdout, fetched.stderr, *written])


@pytest.mark.parametrize(
    ("kind", "changes", "complaint"),
    [
        (Numbered, {"pagesize": 5}, "Did you mean 'page_size'?"),
        (Numbered, {"type": "kafka"}, "filedge-materialize"),
        (Numbered, {"url": "file:///etc/hostname"}, "http:// or https://"),
        (Numbered, {"url": f"http://me:{TOKEN}@127.0.0.1:1/"}, "credential_env"),
        (Numbered, {"credential_env": TOKEN}, "is not set"),
        (Numbered, {"cursor": None}, "cursor"),
        (Numbered, {"cursor": {"param": "since"}}, "field"),
        (Numbered, {"paging": "token", "token_param": "t"}, "one of next_path and token_field"),
        (Numbered, {"next_path": "next"}, "next_path needs paging: link or token"),
        (Numbered, {"state_dir": "landing/state"}, "outside watched_directory"),
        (Numbered, {"cursor": {"field": "seq", "type": "text"}, "lookback_seconds": 5}, "a time or a number"),
        (Stripe, {"credential_env": None}, "credential_env"),
        (Stripe, {"page_size": 101}, "100"),
        (Edgar, {"cik": "AAPL"}, "up to ten digits"),
        (Edgar, {"user_agent": None}, "user_agent"),
    ],
)
def test_mistakes_are_named_with_their_line(new_scene, kind, changes, complaint):
    scene = new_scene(kind, **changes)
    error = scene.fetch(expect=1).stderr
    assert error.startswith("Error: sources.yaml:")
    assert complaint in error
    assert TOKEN not in error
    assert scene.api.requests == []


def test_any_other_type_is_a_label_and_any_name_is_safe_in_a_path(new_scene):
    scene = new_scene(Numbered, type="crm", name="../a b/é")
    scene.api.add(1)
    scene.fetch()
    scene.assert_each_record_once()
    assert manifest_of(scene.files()[0])["job"]["namespace"] == "crm"


@pytest.mark.parametrize(("first_answer", "exit_code"), [(Answer([]), 0), (Answer({}, 401), 1)])
def test_the_watched_directory_is_made_though_nothing_lands(new_scene, first_answer, exit_code):
    scene = new_scene(Numbered, watched_directory="not/yet/there")
    scene.api.plan({1: first_answer})
    scene.fetch(expect=exit_code)
    assert list((scene.folder / "not/yet/there").iterdir()) == []


def test_variables_are_expanded_and_never_shown(new_scene):
    scene = new_scene(Numbered, query={"key": "k-${API_TOKEN}"})
    scene.configure(url=scene.api.url + "/${API_TOKEN}/items")
    scene.api.add(1)
    scene.api.plan({1: Answer({"message": f"bad key {TOKEN}"}, 401)})
    results = [scene.fetch("--json", expect=1), scene.fetch("--dry-run"), scene.fetch("--json")]
    assert (scene.api.requests[0].path, scene.api.requests[0].query["key"]) == (f"/{TOKEN}/items", f"k-{TOKEN}")
    assert "/${API_TOKEN}/items" in results[0].stderr
    assert TOKEN not in "".join(each.stdout + each.stderr for each in results) + str(manifest_of(scene.files()[0]))

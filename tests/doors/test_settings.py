import ast
import json
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from medverdict import BadInputError, Checker, Settings
from medverdict.settings import load_settings
from scripts.write_settings import ROOT, described, generated_files


def test_each_layer_beats_the_one_below(medverdict_home, monkeypatch):
    config = {"runs": {"timeout": 1, "lease": 1, "max_queued": 1, "max_concurrent": 1}}
    (medverdict_home / "config.json").write_text(json.dumps(config))
    names = [f"MEDVERDICT_RUNS__{key}" for key in ("LEASE", "MAX_QUEUED", "MAX_CONCURRENT")]
    (medverdict_home / ".env").write_text("".join(f"{name}=2\n" for name in names))
    for name in names[1:]:
        monkeypatch.setenv(name, "3")
    runs = load_settings(runs={"max_concurrent": 4}).runs
    assert (runs.timeout, runs.lease, runs.max_queued, runs.max_concurrent) == (1, 2, 3, 4)


def test_plain_names_lists_and_variables_that_are_no_settings(monkeypatch):
    variables = {"MONGO_URI": "mongodb://a:hunter2@db", "NCBI_API_KEY": "", "MEDVERDICT_TEST_OTHER": "1"}
    for name, value in {**variables, "MEDVERDICT_EVALUATION__WITHOUT": "dense, reranker"}.items():
        monkeypatch.setenv(name, value)
    settings = load_settings()
    assert settings.mongo_uri.get_secret_value() == "mongodb://a:hunter2@db"
    assert settings.ncbi_api_key is None
    assert settings.evaluation.without == ("dense", "reranker")
    assert "hunter2" not in repr(settings) + settings.model_dump_json()
    assert Settings().mongo_uri is None


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows(medverdict_home, encoding):
    (medverdict_home / ".env").write_text("MEDVERDICT_OFFLINE=true\r\nOTHER_PROGRAM=1\r\n", encoding=encoding)
    (medverdict_home / "config.json").write_text('{"device": "cpu"}', encoding=encoding)
    assert (load_settings().offline, load_settings().device) == (True, "cpu")


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        (
            "MEDVERDICT_OFLINE",
            "1",
            r"Unknown setting ofline \(from MEDVERDICT_OFLINE\). Did you mean offline",
        ),
        ("MEDVERDICT_RUNS__NOPE", "1", "Unknown setting runs.nope"),
        ("MEDVERDICT_RUNS", "1", "is a group of settings"),
        ("MEDVERDICT_RUNS__LEASE", "soon", r"runs.lease \(from MEDVERDICT_RUNS__LEASE\).*number"),
    ],
)
def test_a_wrong_variable_is_named(monkeypatch, name, value, message):
    monkeypatch.setenv(name, value)
    with pytest.raises(BadInputError, match=message):
        load_settings()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "Cannot read .*mine.json"),
        ("{,", "line 1, column 2"),
        ("[]", "JSON object"),
        ('{"retrieval": {"hybird": {}}}', "Unknown setting retrieval.hybird .*mine.json.*retrieval.hybrid"),
        ('{"llm": {"provider": "nvdia"}}', "llm .*mine.json.*'nvdia' is unknown.*nvidia"),
        ('{"llm": {"providers": {"a": {"modle": "b"}}}}', "llm.providers.a.modle .*mine.json"),
        ('{"server": {"port": -1}}', "server.port .*mine.json"),
    ],
)
def test_a_wrong_config_file_is_explained(tmp_path, text, message):
    if text:
        (tmp_path / "mine.json").write_text(text)
    with pytest.raises(BadInputError, match=message):
        load_settings(tmp_path / "mine.json")


def test_a_tilde_that_names_no_user_is_part_of_the_name():
    assert load_settings(library="~$papers.xlsx").library.name == "~$papers.xlsx"
    with pytest.raises(BadInputError, match="Cannot read ~old"):
        load_settings("~old.json")


def test_keywords_change_given_settings_and_keep_the_rest(tmp_path):
    given = Settings(home=tmp_path, hf_token="abc", runs={"lease": 5})
    with Checker(given, runs={"timeout": 7}) as checker:
        assert (checker.settings.runs.lease, checker.settings.runs.timeout) == (5, 7)
        assert checker.settings.hf_token.get_secret_value() == "abc"


def test_generated_files_are_current():
    for path, text in generated_files().items():
        assert path.read_text(encoding="utf-8") == text, "Run python scripts/write_settings.py"


def test_config_json_holds_the_defaults(medverdict_home):
    assert load_settings(ROOT / "config.json") == Settings(home=medverdict_home)


def test_every_setting_is_described():
    assert [key for key, _, meaning in described(Settings()) if not meaning] == []


def test_every_line_of_the_example_env_works(medverdict_home):
    lines = [line[2:] for line in (ROOT / ".env.example").read_text().splitlines() if "=" in line]
    (medverdict_home / ".env").write_text("\n".join(lines))
    assert load_settings().offline


def test_all_that_the_product_imports_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [
        text for name, texts in project["optional-dependencies"].items() if name != "dev" for text in texts
    ]
    declared = {canonicalize_name(Requirement(text).name) for text in project["dependencies"] + extras}
    imported = set()
    for path in [*ROOT.glob("src/**/*.py"), *ROOT.glob("app/**/*.py")]:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    providers = packages_distributions()
    outside = imported - sys.stdlib_module_names - {"medverdict", "medverdict_app"}
    assert {name for name in outside if declared.isdisjoint(map(canonicalize_name, providers[name]))} == set()


def test_every_dependency_has_a_tested_version_in_its_range():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    pins = dict(line.split("==") for line in (ROOT / "constraints.txt").read_text().splitlines()[1:])
    for requirement in map(Requirement, project["dependencies"] + project["optional-dependencies"]["dev"]):
        if requirement.name != project["name"]:
            assert pins[canonicalize_name(requirement.name)] in requirement.specifier

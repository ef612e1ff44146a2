import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from shop import ACTIONS, index_of, said
from support import PROJECT

from jevdo.selection.language.lexicon import lexicon
from jevdo.selection.offline.selector import select_offline

SHOP = index_of(ACTIONS)


@pytest.mark.parametrize(
    ("request_", "plan"),
    [
        ("please run the unit tests", "test"),
        ("Could you run the browser tests?", "test-e2e"),
        ("eslint with --fix", "lint-fix"),
        ("spin everything up", "start"),
        ("shut it all down", "stop"),
        ("build the documentation", "docs"),
        ("帮我跑一下单测", "test"),
        ("把容器都停掉", "stop"),
        ("run the migartions", "migrate"),
        ("ship it to prod", "deploy env=production"),
        ("部署到预发环境", "deploy env=staging"),
        ("bump the version", "bump"),
        ("bump the minor version", "bump part=minor"),
        ("lint the api", "lint[api]"),
        ("lint the api and the web", "lint[api], lint[web]"),
        ("migrate, then run the tests && build", "migrate, test, build"),
        ("build after running the tests", "test, build"),
        ("run the tests before deploying to staging", "test, deploy env=staging"),
        ("deploy to staging after building and testing", "build, test, deploy env=staging"),
        ("Migrate. Then test after building.", "migrate, build, test"),
        ("build, but migrate first", "migrate, build"),
        ("先迁移数据库，再跑测试", "migrate, test"),
        ("构建之前先跑测试", "test, build"),
        ("publish the package", "release"),
        ("Build and publish the package.", "release"),
        ("copy the production database to staging", "copy-db"),
        ("don't deploy, just run the tests", "test"),
        ("run the tests but skip e2e", "test"),
        ("deploy to staging, not production", "deploy env=staging"),
        ("test and build, don't save this", "test, build"),
        ("run eslint --fix, then migrate", "lint-fix, migrate"),
        ("只构建不发布", "build"),
        ("the docs are stale, rebuild them", "docs"),
        ("run the tests to make sure nothing broke", "test"),
        ("Time for a new number?", "bump"),
    ],
)
def test_a_request_that_an_action_covers_is_planned(request_, plan):
    assert said(select_offline(request_, SHOP, {}).picks) == plan


@pytest.mark.parametrize(
    "request_",
    [
        "delete the test database",
        "run the load tests",
        "start the test server",
        "roll back the release",
        "unpublish the package",
        "deploy the docs",
        "deploy to qa",
        "deploy the product",
        "deploy to staging or production",
        "build the release",
        "copy the staging database to production",
        "the production database",
        "create a migration",
        "show the migrations",
        "restart the containers",
        "run the tests and order a pizza",
        "build the docs and publish them",
        "stop the containers after the release",
        "run the tests after building, then deploy to staging",
        "run the tests after building and deploy to staging",
        "test, but migrate first, then deploy to staging",
        "before testing, build, then deploy to staging",
        "migrate, then test after building",
        "build without the cache",
        "deploy to staging without running the tests",
        "deploy to staging, actually don't",
        "don't lint, test or build",
        "skip the lint and release",
        "文档不要发布",
        "what does release do",
        "did the tests pass",
        "deploy to production?",
        "测试跑了吗",
        "I deployed to staging",
        "the build is broken",
        "make the tests pass",
        "we need a release script",
        "help with the deploy to staging",
        "start a new project",
        "test this file",
        "migrate the code",
        "fix the failing test",
        "写几个单元测试",
        "please",
        "the tests pass now",
        "tests green",
        "部署到预发环境前的检查",
        "部署到预发环境前跑测试",
        "migrations applied",
        "测试通过了",
        "测试跑完了",
        "有没有构建",
        "if the tests are green, build",
        "build unless the tests fail",
        "can we deploy to production",
        "deploying to staging",
        "production deployment",
        "the release",
        "want me to release",
        "deploy from staging",
        "depoly to staging",
        "publish and build the docs",
        "build the site and publish it",
        "?!",
    ],
)
def test_anything_else_is_declined_with_three_suggestions(request_):
    selection = select_offline(request_, SHOP, {})
    assert (said(selection.picks), len(selection.suggestions)) == ("", 3)
    assert selection.reason


def test_a_missing_value_is_asked_for_and_a_typed_one_is_enough():
    declined = select_offline("deploy this commit", SHOP, {})
    assert (declined.picks, declined.suggestions[0]) == ((), "deploy")
    assert "-p env=VALUE" in declined.reason
    assert said(select_offline("deploy this commit", SHOP, {"env": "staging"}).picks) == "deploy env=staging"
    assert select_offline("deploy to production", SHOP, {"env": "staging"}).picks == ()


def test_a_value_that_looks_like_filler_is_not_replaced_by_the_default():
    region = {"region": {"choices": ["eu", "us"], "default": "eu"}}
    library = index_of({"deploy": {"description": "Deploy", "effect": "irreversible", "params": region}})
    assert said(select_offline("deploy to us", library, {}).picks) == "deploy region=us"


def test_two_actions_that_fit_equally_are_both_suggested():
    library = index_of(
        {f"test-{side}": {"description": f"Test the {side}", "effect": "check"} for side in ("api", "web")}
    )
    selection = select_offline("run the tests", library, {})
    assert (selection.picks, selection.suggestions) == ((), ("test-api", "test-web"))


def test_a_verb_is_not_taken_from_a_noun_or_a_tool():
    library = index_of(
        {
            "db-restore": {"description": "用最近的备份恢复数据库", "effect": "irreversible"},
            "install": {"description": "Run `poetry install`"},
            "migrate-fresh": {"description": "Drop all tables and re-run every migration", "effect": "irreversible"},
        }
    )
    for text in ("备份数据库", "install poetry", "run migrations"):
        assert select_offline(text, library, {}).picks == (), text


DRASTIC = index_of(
    {
        name: {"description": description, "effect": "irreversible"}
        for name, description in {
            "clean-checkpoints": "Delete all saved checkpoints",
            "restart": "Run `kubectl rollout restart deploy/app`",
            "sync-media": "Run `rsync -a --delete media/ web1:/srv/media`",
            "ota": "Push a firmware image to every device in the fleet",
            "flash": "Write the firmware to the attached board",
            "migrate-down": "Revert the most recent migration",
            "rotate-keys": "Rotate the keys",
            "purge-users": "Delete users who never logged in",
            "purge-runs": "Delete every run",
            "clean-images": "删除未使用的镜像",
            "sync-db": "把测试库同步到预发库",
        }.items()
    }
)


@pytest.mark.parametrize(
    ("asked", "name", "near_misses"),
    [
        (
            "remove all the saved checkpoints",
            "clean-checkpoints",
            ["delete the latest checkpoint", "delete the saved checkpoint", "delete my saved checkpoints", "delete it"],
        ),
        ("please restart", "restart", ["restart the cluster", "restart kubectl", "restart it for us"]),
        ("sync the media", "sync-media", ["delete media", "sync media from web1"]),
        ("run the ota", "ota", ["push the docker image", "push the image", "push the firmware image to a device"]),
        ("flash the firmware", "flash", ["write the firmware"]),
        ("revert the most recent migration", "migrate-down", ["revert the migrations", "run the migrations"]),
        ("rotate the keys", "rotate-keys", ["rotate the key", "rotate my keys", "rotate all keys"]),
        ("run purge-users", "purge-users", ["delete the users", "purge the users", "purge all users"]),
        ("purge the runs", "purge-runs", ["delete the run", "purge the run"]),
        ("删除未使用的镜像", "clean-images", ["删除镜像", "删除一个未使用的镜像", "是否删除未使用的镜像"]),
        ("把测试库同步到预发库", "sync-db", ["把预发库同步到测试库"]),
    ],
)
def test_an_irreversible_action_is_asked_for_in_its_own_terms_or_not_at_all(asked, name, near_misses):
    assert said(select_offline(asked, DRASTIC, {}).picks) == name
    assert [text for text in near_misses if select_offline(text, DRASTIC, {}).picks] == []


def test_a_word_of_the_description_is_not_mistaken_for_its_verb_or_its_scope():
    library = index_of(
        {
            "db-rollback": {"description": "Undo the most recent migration"},
            "deps-updates": {"description": "List dependencies that have newer versions", "effect": "check"},
            "compress": {"description": "Compress the images"},
            "topics": {"description": "Create the topics"},
            "clean": {"description": "Delete all checkpoints"},
            "pull": {"description": "Import the production database into the local site"},
        }
    )
    near_misses = ("run pending migrations", "create a topic", "delete the latest checkpoint")
    for text in (
        *near_misses,
        "update the dependencies",
        "compress the code",
        "import the local database into production",
    ):
        assert select_offline(text, library, {}).picks == (), text


def test_a_fix_is_about_what_came_before_it():
    fix = {"description": "Fix lint problems", "run": "ruff check --fix"}
    library = index_of({"fix": fix, "test": ACTIONS["test"], "lint": ACTIONS["lint"]})
    assert said(select_offline("lint and fix the errors", library, {}).picks) == "lint, fix"
    parts = select_offline("run the tests and fix any errors", library, {}).parts
    assert [said(part.picks) for part in parts] == ["test", ""]
    alone = index_of({"test": {"description": "Run the tests", "effect": "check"}})
    assert [part.fix for part in select_offline("run the tests and fix any failures", alone, {}).parts] == [False, True]


def test_without_its_own_action_no_request_falls_to_an_irreversible_neighbour():
    cases = json.loads((PROJECT / "benchmarks/cases/requests.json").read_text())
    for library in cases["libraries"]:
        actions = {
            action["name"]: action | {"params": {k: {"choices": v} for k, v in action.get("params", {}).items()}}
            for action in library["actions"]
        }
        for name in actions:
            rest = index_of({other: data for other, data in actions.items() if other != name})
            for case in library["cases"]:
                if case["expect"] == [name]:
                    picks = select_offline(case["request"], rest, {}).picks
                    assert all(rest[pick.action].effect != "irreversible" for pick in picks), case


def test_parts_keep_the_order_and_the_words_of_a_partly_covered_request():
    selection = select_offline("start the containers, fix the paging bug, then test and build", SHOP, {})
    parts = [(part.text, said(part.picks), part.fix) for part in selection.parts]
    assert selection.picks == ()
    assert parts == [
        ("start the containers", "start", False),
        ("fix the paging bug", "", True),
        ("test", "test", False),
        ("build", "build", False),
    ]
    parts = select_offline("run the tests, fix them, confirm", SHOP, {}).parts
    assert [part.recheck for part in parts] == [False, False, True]


def test_every_meaning_that_the_vocabulary_mentions_is_defined():
    known = lexicon()
    mentioned = {name for table in (known.implications, known.hints) for names in table.values() for name in names}
    mentioned |= {mention[1:] for mention in known.implications if mention.startswith("@")}
    assert mentioned - known.kinds.keys() == set()


FRAGMENTS = st.sampled_from([*sorted(lexicon().roles), *ACTIONS, "run", "up", "staging", "测试", ",", "?", "&", "."])


@settings(max_examples=400)
@given(st.lists(FRAGMENTS | st.text(max_size=6), max_size=8).map(" ".join))
def test_any_text_is_answered_and_nothing_runs_that_is_wholly_forbidden(text):
    assert {*select_offline(text, SHOP, {}).suggestions} <= {*ACTIONS}
    assert all(pick.action != "release" for pick in select_offline(f"do not release; {text}", SHOP, {}).picks)


@settings(max_examples=150)
@given(st.lists(FRAGMENTS | st.text(max_size=6), min_size=1, max_size=6).map(" ".join))
def test_any_description_can_be_indexed(text):
    assert index_of({"a": {"description": text, "run": text, "aliases": [text]}}).names == ["a"]


def test_a_synonym_does_not_win_over_an_action_that_has_the_very_words():
    library = {
        "unit": {"description": "Run only the unit tests", "run": "mvn test", "effect": "check"},
        "verify": {"description": "Compile and run all tests", "run": "mvn verify", "effect": "check"},
    }
    assert "unit" not in [pick.action for pick in select_offline("run all tests", index_of(library), {}).picks]
    assert [pick.action for pick in select_offline("run the unit tests", index_of(library), {}).picks] == ["unit"]


def test_only_the_new_ones_is_not_all_of_them():
    assert not select_offline("run only the new unit tests", SHOP, {}).picks


@pytest.mark.parametrize(
    ("request_", "plan"),
    [("run the format check", ""), ("format the code", "tidy"), ("publish the package", ""), ("package it", "package")],
)
def test_a_fix_is_no_check_and_packaging_is_no_publishing(request_, plan):
    library = {
        "tidy": {"description": "Run the hooks", "examples": ["check the types", "format the code"], "effect": "fix"},
        "package": {"description": "Build the package with flit and twine"},
    }
    index = index_of({name: keys | {"run": f"make {name}"} for name, keys in library.items()})
    assert said(select_offline(request_, index, {}).picks) == plan

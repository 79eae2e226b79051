"""One project is one project, however its folder is spelled and wherever it goes."""

import shutil

import pytest

from tests.helpers import write
from tests.sessions.transcripts import PROJECT, Transcript, history, ids
from tests.support.test_repository import git, new_repository


def projects(asked=None, **settings):
    return {each.id: each.project for each in history(asked, **settings).summaries}


@pytest.mark.parametrize("asked", [None, "/mnt/c/dev/Shop"])
def test_spellings_of_a_drive_are_one_project(asked):
    spellings = [r"C:\dev\Shop", "c:/dev/shop/", r"\\?\C:\DEV\shop\src", "/mnt/c/dev/shop"]
    for number, cwd in enumerate(spellings):
        Transcript(f"s{number}", cwd, number + 1).works().save()
    Transcript("profile", r"C:\Users\me").works().save()
    Transcript("other", r"C:\Users\me\shop").works().save()
    found = projects(asked)
    assert {found.pop(f"s{number}") for number in range(4)} == {asked or r"C:\dev\Shop"}
    assert len(set(found.values())) == (0 if asked else 2)


def test_a_wsl_share_is_the_folder_itself_in_that_distribution_only(monkeypatch):
    monkeypatch.setenv("WSL_DISTRO_NAME", "Ubuntu")
    shares = {"new": r"wsl.localhost\Ubuntu", "old": r"wsl$\ubuntu", "other": r"wsl$\Debian"}
    for name, share in shares.items():
        Transcript(name, rf"\\{share}\home\dev\app").works(name).save()
    assert projects(PROJECT) == {"new": PROJECT, "old": PROJECT}


def test_a_worktree_has_the_history_of_its_main_checkout(home):
    main, tree = new_repository(home / "app"), home / "tree"
    git(main, "worktree", "add", tree)
    Transcript("main", main).works("a").save(main / ".claude")
    Transcript("tree", tree).works("b").save(tree / ".claude")
    assert projects(tree) == projects(main) == {"main": str(main), "tree": str(main)}
    assert history(tree).project == str(main)


def test_history_follows_a_repository_that_moves_twice_and_back(home):
    place = new_repository(home / "app")
    for day, name in enumerate(["shop", "store", "app"]):
        Transcript(f"s{day}", place / "src", 9 - day).works().save()
        history(place)
        place = place.rename(home / name)
        expected = {f"s{number}": str(place) for number in range(day + 1)}
        assert projects(place) == projects() == expected


def test_forget_covers_a_projects_former_place(home, unreflected):
    Transcript("old", new_repository(home / "app")).works().save()
    history(None)
    (home / "app").rename(home / "shop")
    assert unreflected("forget", home / "shop").out.startswith("Deleted 1 stored session")
    assert ids(None) == []


def test_clones_that_were_seen_side_by_side_stay_apart(home):
    Transcript("first", new_repository(home / "first")).works().save()
    git(home, "clone", "first", "second")
    Transcript("second", home / "second").works().save()
    history(None)
    shutil.rmtree(home / "first")
    assert ids(home / "second") == ["second"]
    assert ids(new_repository(home / "unrelated")) == []


def test_a_move_that_was_not_seen_is_suggested(home):
    Transcript("old", home / "app").works().save()
    Transcript("far", "/srv/site").works().save()
    message = history(new_repository(home / "shop")).empty_message()
    assert message.endswith("old name:\n  unreflected history ~/app")


def test_configured_sources_join_the_history(home):
    app = new_repository(home / "dev/app")
    Transcript("own", app).works("a").save()
    Transcript("work", app).works("b").save(home / ".claude-work")
    Transcript("laptop", "/Users/me/dev/app/src").works("c").save(home / "sync")
    Transcript("other", "/Users/me/dev/other").works("d").save(home / "sync")
    write(home / ".claude-work/settings.json", "{}")
    places = [str(home / name) for name in (".claude-work", "sync", ".claude", "unplugged")]
    assert projects(app, sources=places) == dict.fromkeys(["own", "work", "laptop"], str(app))
    assert [each.path for each in history(app, sources=places).warnings] == places[-1:]

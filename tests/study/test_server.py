import asyncio
import concurrent.futures
import signal
import sqlite3
import sys

import httpx
import pytest
from serving import Server
from study_support import Visitor, client_of, configure, judge_by, small_study

import facevalue
from facevalue.study.folder import load_study
from facevalue.study.participants import Link, Participants, Refused
from facevalue.study.store import GroupCommit, open_for_serving

PROLIFIC = {"PROLIFIC_PID": "5a9d64f5f6dfdd0001eaa73d", "STUDY_ID": "s1", "SESSION_ID": "k7"}


@pytest.fixture
def folder(tmp_path):
    return configure(small_study(tmp_path, raters=2), completion_code='"C0DE &1"')


@pytest.fixture
def client(folder):
    with client_of(folder) as client:
        yield client


@pytest.fixture
def judge(folder):
    return judge_by(folder, lambda file: 10 * int(file[0]))


def stored(folder):
    return facevalue.export_study(folder, unfinished=True).ratings["rating"].tolist()


def test_a_response_sent_twice_counts_once(folder, client):
    visitor = Visitor(client)
    assert visitor.join().json()["trials"] == visitor.join().json()["trials"]
    assert [visitor.respond(0, 40).json() for _ in range(2)] == [{"next": 1}] * 2
    assert visitor.respond(0, 41).status_code == 409
    assert visitor.resume().json()["next"] == 1
    assert stored(folder) == [40]


@pytest.mark.parametrize(
    ("response", "status", "message"),
    [
        ({"rating": 101}, 422, "from 0 to 100"),
        ({"rating": -1}, 422, "from 0 to 100"),
        ({"rating": 10**30}, 422, "from 0 to 100"),
        ({"rating": 50.5}, 422, "rating"),
        ({"rating": "50"}, 422, "rating"),
        ({"rating": True}, 422, "rating"),
        ({"rating": None}, 422, "rating"),
        ({"rt_ms": -3}, 422, "rt_ms"),
        ({"trial": -1}, 422, "trial"),
        ({"trial": 2}, 409, "out of turn: the next is 1"),
        ({"stimulus": "x" * 300_000}, 413, "limit is 200 kB"),
    ],
)
def test_bad_responses_are_refused(folder, client, response, status, message):
    visitor = Visitor(client).rate(lambda image: 7, stop=1)
    reply = visitor.respond(**{"trial": 1, "rating": 50} | response)
    assert (reply.status_code, message in reply.json()["error"]) == (status, True)
    assert stored(folder) == [7]


def test_a_participant_reaches_only_their_own_trials(client, judge):
    visitor, stranger = Visitor(client), Visitor(client)
    session = visitor.join()
    assert stranger.image(0).status_code == stranger.respond(0, 1).status_code == 401
    assert (visitor.image(14).status_code, visitor.image(15).status_code) == (200, 404)
    assert not {"etag", "last-modified", "content-disposition"} & set(visitor.image(0).headers)
    assert visitor.finish().status_code == 409
    for secret in (".png", ".jpg", "repeat", "C0DE"):
        assert secret not in session.text + client.get("/api/study").text
    for path in ("study.toml", "responses.sqlite", "images/", "docs", "static/%2e%2e/server.py"):
        assert client.get(f"/{path}").status_code == 404


def test_prolific_gets_its_link_and_others_the_code(client, judge):
    done = Visitor(client, **PROLIFIC).rate(judge).finish().json()
    assert done["return_to"] == "https://app.prolific.com/submissions/complete?cc=C0DE+%261"
    plain = Visitor(client).rate(judge).finish().json()
    assert (plain["code"], plain.get("return_to")) == ("C0DE &1", None)


def test_one_person_takes_part_once(folder, client, judge):
    first = Visitor(client, **PROLIFIC).rate(judge, stop=3)
    elsewhere = Visitor(client, **PROLIFIC).join().json()
    assert (elsewhere["token"], elsewhere["next"]) == (first.token, 3)
    assert Visitor(client, **PROLIFIC | {"SESSION_ID": "new"}).join().json()["reason"] == "again"
    Visitor(client, participant="P1").join()
    assert Visitor(client, participant="P1").join().json()["reason"] == "again"
    assert sum(facevalue.study_status(folder).participants.values()) == 2


def test_links_without_a_real_id_are_turned_away(folder):
    with client_of(configure(folder, prolific_only="true")) as client:
        for query in ({}, {"PROLIFIC_PID": "{{%PROLIFIC_PID%}}"}, {"PROLIFIC_PID": ""}):
            assert Visitor(client, **query).resume().json()["reason"] == "link"
    with client_of(folder, preview=True) as client:
        assert Visitor(client).join().is_success


def test_the_study_closes_itself_and_more_raters_reopen_it(folder, judge):
    with client_of(folder) as client:
        visitors = [Visitor(client).rate(judge, stop=1) for _ in range(2)]
        assert Visitor(client).join().json()["reason"] == "busy"
        for visitor in visitors:
            visitor.rate(judge)
        assert Visitor(client).resume().json()["reason"] == "full"
        assert visitors[0].finish().json()["stage"] == "done"
    with client_of(configure(folder, raters=3)) as client:
        assert Visitor(client).join().status_code == 200


def test_an_excluded_rater_is_replaced_and_still_gets_the_code(folder, client, judge):
    shown = iter(range(10))
    contrary = Visitor(client).rate(lambda i: judge(i) if next(shown) < 5 else 100 - judge(i))
    assert contrary.finish().json()["code"]
    assert [Visitor(client).join().status_code for _ in range(3)] == [200, 200, 409]


def test_a_quiet_participant_may_return_until_the_time_limit(folder):
    study, now = load_study(configure(folder, raters=1)), [0]
    with open_for_serving(study) as database:
        participants = Participants(study, database, clock=lambda: now[0])
        participants.join("a", Link())
        now[0] = 301
        participants.join("b", Link())
        assert participants.respond("a", 0, 50, 900) == 1
        now[0] = 1801
        with pytest.raises(Refused, match="run out"):
            participants.respond("a", 1, 50, 900)
        assert participants.respond("a", 0, 50, 900) == 1
        participants.join("c", Link())
        with pytest.raises(Refused, match="taken"):
            participants.join("d", Link())


@pytest.mark.parametrize(
    "answers",
    [
        {"purpose": " "},
        {"purpose": "x" * 5001},
        {"age": "old"},
        {"gender": "?"},
        {"ethnicity": [1]},
    ],
)
def test_bad_survey_answers_are_refused(client, judge, answers):
    visitor = Visitor(client).rate(judge)
    assert visitor.finish(**answers).json()["reason"] == "answer"
    assert visitor.resume().json()["stage"] == "survey"


def test_the_design_is_fixed_by_the_first_response(folder, cli):
    with client_of(folder) as client:
        Visitor(client).join()
    with client_of(configure(folder, repeats=4)) as client:
        Visitor(client).rate(lambda image: 3, stop=1)
    configure(folder, title='"New"', minutes=45)
    assert cli("study", "status", folder).exit_code == 0
    configure(folder, repeats=3, low='"Shifty"')
    stimuli = (folder / "stimuli.csv").read_text().splitlines()
    (folder / "stimuli.csv").write_text("\n".join(stimuli[:-1]))
    message = cli("study", "serve", folder, "--port", 0).stderr
    for part in ("design.repeats was 4", 'low was "Not trustworthy"', "row of 5.png"):
        assert part in message


def test_a_preview_stores_nothing_and_a_second_server_is_refused(folder, client, judge):
    with client_of(folder, preview=True) as preview:
        Visitor(preview).rate(judge)
    assert not any(facevalue.study_status(folder).participants.values())
    with pytest.raises(facevalue.FacevalueError, match="served already"), client_of(folder):
        pass


def test_counterbalancing_without_identities_is_refused(folder, cli):
    result = cli("study", "serve", configure(folder, counterbalance="true"), "--port", 0)
    assert "share an identity" in result.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_ctrl_c_stops_it_cleanly(folder):
    with Server("study", "serve", folder) as server:
        assert httpx.get(server.url, trust_env=False).status_code == 200
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(30) == 0
        assert "Traceback" not in server.log
    assert [file.name for file in folder.glob("responses*")] == ["responses.sqlite"]


def test_a_damaged_or_newer_database_is_refused(folder, cli):
    database = sqlite3.connect(folder / "responses.sqlite")
    database.execute("PRAGMA user_version = 2")
    database.close()
    assert "upgrade" in cli("study", "status", folder).stderr
    (folder / "responses.sqlite").write_text("not a database" * 100)
    assert "cannot use" in cli("study", "status", folder).stderr


def test_with_a_full_disk_nothing_is_acknowledged_that_was_not_stored():
    database = sqlite3.connect(":memory:", isolation_level=None)
    database.executescript("CREATE TABLE t (x); PRAGMA max_page_count = 3")
    transaction = GroupCommit(database).transaction

    async def insert(size):
        async with transaction():
            database.execute("INSERT INTO t VALUES (zeroblob(?))", (size,))
        return size

    async def together(*sizes):
        return await asyncio.gather(*map(insert, sizes), return_exceptions=True)

    results = asyncio.run(together(1, 10**6, 2)) + asyncio.run(together(3))
    rows = [size for (size,) in database.execute("SELECT length(x) FROM t")]
    database.close()
    assert rows == [result for result in results if isinstance(result, int)] == [2, 3]


def test_a_killed_server_keeps_every_acknowledged_response_and_no_address(folder):
    def go_on(visitor, trials):
        try:
            for trial in trials:
                visitor.respond(trial, trial).raise_for_status()
                if trial == 4 and visitor is visitors[0]:
                    server.kill()
        except httpx.TransportError:
            return trial  # it may have been stored, or not
        return trials.stop

    with (
        Server("study", "serve", configure(folder, raters=8)) as server,
        httpx.Client(base_url=server.url, trust_env=False) as client,
        concurrent.futures.ThreadPoolExecutor(8) as pool,
    ):
        visitors = [Visitor(client) for _ in range(8)]
        assert all(visitor.join().is_success for visitor in visitors)
        reached = list(pool.map(go_on, visitors, [range(9)] * 8))
        server.start()
        for visitor, trial in zip(visitors, reached, strict=True):
            assert visitor.resume().json()["next"] >= trial
            assert go_on(visitor, range(trial, 9)) == 9
        assert server.log.count("127.0.0.1") == 2  # its own address, at each start
    assert stored(folder) == list(range(9)) * 8
    assert not any(b"127.0.0.1" in file.read_bytes() for file in folder.glob("responses*"))

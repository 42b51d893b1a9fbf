"""Listings that leave records out unless they are asked in a particular way."""

import json
import time

import pytest

from tests.fetch.servers import GitHub, Stripe

DAY = 86_400


def stripe_list(new_scene, resource, filters=Stripe.filters, **changes):
    scene = new_scene(Stripe, resource=resource, page_size=2, **changes)
    scene.api.resource, scene.api.filters = resource, filters
    return scene


def days_ago(days):
    return int(time.time()) - 1_767_600_000 - days * DAY


@pytest.mark.parametrize("resource", ["quotes", "payment_methods", "customers/cus_1/payment_methods", "tax_ids"])
def test_a_stripe_list_that_takes_no_created(new_scene, resource):
    scene = stripe_list(new_scene, resource, filters=())
    for ticks in [(1, 2, 3), (3, 4), ()]:
        scene.api.add(*ticks)
        scene.fetch()
    scene.assert_each_record_once()


def test_another_stripe_list_that_takes_no_created(new_scene):
    scene = stripe_list(new_scene, "novelties", filters=())
    scene.api.add(1, 2)
    scene.fetch()
    scene.api.add(3)
    assert 'set cursor.param to ""' in scene.fetch(expect=1).stderr
    scene.configure(cursor={"param": ""})
    scene.fetch()
    scene.assert_each_record_once()


@pytest.mark.parametrize(("query", "ids"), [(None, ["ch_1", "ch_2"]), ({"status": "active"}, ["ch_2"])])
def test_cancelled_subscriptions(new_scene, query, ids):
    scene = stripe_list(new_scene, "subscriptions", ("created[gt]", "status"), query=query)
    scene.api.shows = lambda record, query: record["status"] != "canceled" or query.get("status") == "all"
    scene.api.add(1, 2)
    scene.api.records[0]["status"] = "canceled"
    scene.fetch()
    assert sorted(scene.load().elements()) == ids


def test_archived_prices(new_scene):
    scene = stripe_list(new_scene, "prices", ("created[gt]", "active"))
    scene.api.shows = lambda record, query: record.get("active", True) == (query.get("active") != "false")
    for ticks in [(1, 2, 3), (4, 5)]:
        scene.api.add(*ticks)
        scene.api.records[-2]["active"] = scene.api.records[0]["active"] = False
        scene.fetch()
    scene.assert_each_record_once()


@pytest.mark.parametrize(("query", "ids"), [(None, ["1", "2"]), ({"state": "open"}, ["2"])])
def test_closed_issues(new_scene, query, ids):
    scene = new_scene(GitHub, query=query)
    scene.api.add(1, 2)
    scene.api.records[0]["state"] = "closed"
    scene.fetch()
    assert sorted(scene.load().elements()) == ids


def test_events_that_stripe_may_have_forgotten_stop_the_run(new_scene):
    scene = stripe_list(new_scene, "events")
    scene.api.add(days_ago(31))
    scene.fetch()
    scene.api.records = [scene.api.record(2, days_ago(1))]
    scene.api.plan({})
    for flags in [("--dry-run",), ()]:
        assert "keeps these records for 30 days" in scene.fetch(*flags, expect=1).stderr
    assert scene.api.requests == []
    scene.state.write_text('{"cursor": null}')
    scene.fetch()
    assert sorted(scene.load().elements()) == ["ch_1", "ch_2"]


def test_an_account_without_events_for_30_days_goes_on(new_scene):
    scene = stripe_list(new_scene, "events")
    scene.api.add(days_ago(29))
    for _ in range(2):
        scene.fetch()
    # As two days later.
    cursor = json.loads(scene.state.read_text())["cursor"]
    scene.state.write_text(scene.state.read_text().replace(cursor, str(int(cursor) - 2 * DAY)))
    scene.api.records = [scene.api.record(2, days_ago(0))]
    assert scene.fetch("--json").json["records"] == 1

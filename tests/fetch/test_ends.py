"""Pages before the one that seems the first, and after the one that seems the last."""

import dataclasses

import pytest

from tests.fetch.servers import Answer, GitHub, Numbered, Tokens


def count_from_zero(api, past_the_end=None):
    def answer(request):
        listing, size = api.listing(request), api.size(request)
        start = int(request.query["page"]) * size
        return past_the_end if past_the_end and start >= len(listing) else Answer(listing[start : start + size])

    api.page_zero = api.answer = answer


@pytest.mark.parametrize("past_the_end", [None, Answer({}, 404)])
@pytest.mark.parametrize("count", [1, 3, 5])
def test_pages_that_count_from_0(new_scene, count, past_the_end):
    scene = new_scene(Numbered, page_size=2)
    count_from_zero(scene.api, past_the_end)
    scene.api.add(*range(count))
    scene.fetch()
    assert scene.records() == scene.api.records


@pytest.mark.parametrize(("missing", "headers"), [(3, {}), (2, {"X-Total-Count": 8}), (4, {"X-Total-Count": 8})])
def test_a_missing_page_amid_capped_ones_is_no_end(new_scene, missing, headers):
    scene = new_scene(Numbered, page_size=100, first_page=1)
    scene.api.add(*range(8))
    gaps = {missing}

    def answer(request):
        number = int(request.query["page"])
        records = scene.api.listing(request)[2 * number - 2 : 2 * number]
        return Answer(records, headers=headers) if records and number not in gaps else Answer({}, 404)

    scene.api.answer = answer
    assert "answered 404" in scene.fetch(expect=1).stderr
    gaps.clear()
    scene.fetch()
    scene.assert_each_record_once()


@pytest.mark.parametrize("has_ids", [True, False])
@pytest.mark.parametrize("zero", ["as 1", Answer([]), Answer({}, 404), Answer({}, 422)])
def test_what_servers_that_count_from_1_make_of_page_0(new_scene, zero, has_ids):
    scene = new_scene(Numbered, page_size=2)
    scene.api.page_zero = lambda request: (
        scene.api.answer(dataclasses.replace(request, query=request.query | {"page": "1"})) if zero == "as 1" else zero
    )
    scene.api.records = [{"seq": tick} | ({"id": tick} if has_ids else {}) for tick in range(5)]
    scene.fetch()
    assert scene.records() == scene.api.records


@pytest.mark.parametrize("zero", [Answer(b"", 500), Answer({"error": "no"}), Answer([{"seq": n} for n in range(3)])])
def test_a_page_0_that_settles_nothing_is_refused(new_scene, zero):
    scene = new_scene(Numbered, page_size=2, retry_seconds=0)
    scene.api.page_zero = lambda _: zero
    scene.api.records = [{"seq": tick} for tick in range(3)]
    assert "first_page" in scene.fetch(expect=1).stderr
    scene.configure(first_page=1)
    scene.fetch()
    assert scene.records() == scene.api.records
    assert len(scene.api.page_zero_requests) == 1


@pytest.mark.parametrize(("kind", "page_size"), [(Numbered, 3), (Numbered, 100), (GitHub, 3)])
@pytest.mark.parametrize("first_without", [1, 2])
def test_numbered_pages_whose_links_are_missing(new_scene, kind, page_size, first_without):
    scene = new_scene(kind, paging="link", page_size=page_size)
    scene.api.largest_page = 3
    scene.api.add(*range(8))
    plain = scene.api.answer

    def answer(request):
        page = int(request.query.get("page", 1))
        link = {"Link": f"<{scene.api.link(request, page=page + 1)}>; rel=next"}
        return Answer(plain(request).body, headers=link if page < first_without else {})

    scene.api.answer = answer
    assert "has no Link header" in scene.fetch(expect=1).stderr
    assert not scene.state.exists()


@pytest.mark.parametrize(
    ("more", "headers", "count"),
    [({"has_more": True}, {}, 1), ({"meta": {"total": 9}}, {}, 2), ({}, {"X-Total-Count": 9}, 2), ({}, {}, 3)],
)
def test_a_server_that_takes_no_parameters_and_shows_that_it_has_more(new_scene, more, headers, count):
    scene = new_scene(Numbered, paging="link", record_path="items", page_size=3)
    scene.api.add(*range(count))
    scene.api.answer = lambda _: Answer({"items": scene.api.records} | more, headers=headers)
    assert "has no Link header" in scene.fetch(expect=1).stderr


def test_a_link_that_is_lost_from_one_answer(new_scene):
    scene = new_scene(GitHub, page_size=3)
    scene.api.add(*range(5))
    scene.api.plan({1: Answer(scene.api.records[:1:-1])})
    assert "is followed by more records" in scene.fetch(expect=1).stderr
    scene.fetch()
    scene.assert_each_record_once()


@pytest.mark.parametrize("kind", [GitHub, Tokens])
@pytest.mark.parametrize(("page_size", "count"), [(1, 1), (3, 2), (3, 3), (3, 6), (100, 100)])
def test_a_listing_that_does_end_with_a_page_that_names_no_other(new_scene, kind, page_size, count):
    scene = new_scene(kind, page_size=page_size)
    scene.api.add(*range(count))
    assert scene.fetch().stderr == ""
    scene.assert_each_record_once()


def test_no_paging_for_an_api_that_has_pages(new_scene):
    scene = new_scene(GitHub, paging="none")
    scene.api.add(*range(31))
    assert "another kind of paging" in scene.fetch(expect=1).stderr

"""plan --check, status, list and show."""

import pytest

from tests.streamt.landing import column
from tests.streamt.support import as_json, assert_lines, avro_record, columns, register

pytestmark = pytest.mark.xdist_group("kafka")


@pytest.fixture
def shop(landed, kafka, runtime, unique):
    """A model reads `id`, an exposure `total`, and the pipeline `note`. Nothing reads `spare`."""
    landed.topic = kafka.create_topic()
    model = {"name": "ids", "topic": {"name": unique, "partitions": 2, "replication_factor": 1}}
    model["sql"] = "SELECT id FROM {{ source('orders') }}"
    exposure = {"name": "billing", "owner": "finance", "consumes": [{"source": "orders"}], "columns": [column("total")]}
    landed.streamt.project(runtime=runtime, exposures=[exposure | {"consumer_group": f"{unique}-billing"}])
    landed.model = model
    landed.streamt.write("models/ids.yml", {"models": [model]})
    landed.declare(column("note", "INT"), topic=landed.topic)
    landed.streamt("land", "orders")
    landed.edit_source(consumer_group=unique)
    landed.columns = {"id": "INT", "total": "DOUBLE", "note": "INT", "spare": "INT"}
    landed.declare(*columns(**landed.columns), topic=landed.topic, freshness={"max_lag_seconds": 1000})
    return landed


def redeclare(shop, **changed):
    types = {name: kind for name, kind in (shop.columns | changed).items() if kind}
    shop.declare(*columns(**types), topic=shop.topic)


def test_check_fails_for_a_column_that_is_read_and_is_dropped_or_retyped(shop):
    shop.streamt("apply")
    shop.streamt("plan", "--check")
    readers = {"id": "the model 'ids'", "total": "the exposure 'billing'", "note": "pipelines/orders/pipeline.yaml"}
    for name, reader in readers.items():
        redeclare(shop, **{name: "BOOLEAN"})
        assert any(
            "E127" in line and name in line and reader in line for line in shop.streamt.errors("plan", "--check")
        )
        shop.streamt("plan")
        redeclare(shop, **{name: None})
        assert any(f"'{name}'" in line for line in shop.streamt.errors("plan", "--check"))
    redeclare(shop, spare=None, added="INT")
    shop.streamt("plan", "--check")


def test_check_needs_no_state_to_see_that_a_producer_has_dropped_a_field(shop, registry):
    fields = {"id": "int", "total": "double", "note": "int"}
    register(registry, f"{shop.topic}-value", avro_record(**fields, spare="int"))
    shop.declare(topic=shop.topic, schema={"registry": "confluent", "version": 1})
    register(registry, f"{shop.topic}-value", avro_record(**fields))
    shop.streamt.write("models/ids.yml", {"models": []})
    shop.streamt("plan", "--check")
    register(registry, f"{shop.topic}-value", avro_record(id="int", total="double"))
    assert_lines(shop.streamt.errors("plan", "--check"), ("E127", "'note'", "dropped in version 3", "pipeline"))


def test_check_fails_a_blocked_plan_and_asks_no_flink(shop, runtime, proxy):
    shop.streamt("apply")
    shop.model["topic"]["partitions"] = 1
    shop.streamt.write("models/ids.yml", {"models": [shop.model]})
    flink = {"clusters": {"main": {"rest_url": f"{proxy.url}/flink", "sql_gateway_url": f"{proxy.url}/flink"}}}
    shop.streamt.project(runtime=runtime | {"flink": flink})
    assert_lines(shop.streamt.errors("plan", "--check"), ("E417", "partitions"))
    assert proxy.methods_for("/flink") == set()


def test_status_has_freshness_lag_and_health(shop, kafka):
    assert_lines(shop.streamt.errors("status", "--check"), ("E802", "empty", "checkout-team"), ("E802", "not exist"))
    assert shop.streamt.data("status")["health"] == "failing"
    shop.streamt("apply")
    kafka.produce(shop.topic, as_json({}, {}))
    shop.materialize()
    kafka.produce(shop.topic, as_json({}))
    orders = shop.streamt.data("status", "--check")["streams"][0]
    assert (orders["health"], orders["offsets"], orders["age_seconds"] < 1000) == ("ok", 3, True)
    assert [(each["reader"], each["lag"]) for each in orders["consumers"]] == [("orders", 1), ("billing", 3)]
    assert "billing is 3 offsets behind" in shop.streamt("status").stdout


def test_list_and_show_ask_no_server(shop, proxy):
    proxy.requests.clear()
    listed = [(item["kind"], item["name"]) for item in shop.streamt.data("list")["items"]]
    assert listed == [("source", "orders"), ("model", "ids"), ("exposure", "billing"), ("table", "orders")]
    assert shop.streamt("list", "models").stdout.split()[:2] == ["model", "ids"]
    assert shop.streamt.data("show", "orders")["read_by"] == ["model ids", "exposure billing", "table orders"]
    assert "note integer" in shop.streamt("show", "table", "orders").stdout
    assert_lines(shop.streamt.errors("show", "biling"), "Did you mean 'billing'?")
    assert proxy.requests == []

"""${NAME} in pipeline.yaml."""


def test_a_value_comes_from_the_environment(drop):
    file = drop("${a},b\n1,-\n", ["$${a} integer", "b integer?"], dest_table="${TABLE}", null_values=["${NONE:--}"])
    assert "pipeline.yaml:" in (error := file.run(expect=1).stderr)
    assert "'TABLE' is not set" in error
    assert not (file.folder / "dest.db").exists()
    assert file.rows(env={"TABLE": "t"}) == [(1, None)]


def test_an_expanded_secret_is_in_no_message(drop, tmp_path):
    secret = {"SECRET": "hunter2-hunter2"}
    for settings in [
        {"retry_cap": "${SECRET}"},
        {"write_mode": "x${SECRET}"},
        {"connector": {"type": "postgres", "url": "postgresql://me:${SECRET}@/db?host=" + str(tmp_path)}},
    ]:
        result = drop("a\n1\n", ["a integer"], outage_timeout_seconds=0, **settings).run(env=secret, expect=1)
        assert result.stderr
        assert "hunter2" not in result.stdout + result.stderr

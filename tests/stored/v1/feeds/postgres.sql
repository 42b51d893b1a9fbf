CREATE TABLE public._filedge_deleted_people (
    key_1 text NOT NULL,
    sequence_1 bigint NOT NULL,
    file_position bigint NOT NULL
);
CREATE TABLE public._filedge_ledger (
    dest_table text NOT NULL,
    content_hash text NOT NULL,
    filename text,
    generation bigint NOT NULL,
    file_position bigint NOT NULL,
    state text NOT NULL,
    row_count bigint NOT NULL,
    loaded_at timestamp with time zone,
    quarantined_count bigint NOT NULL
);
CREATE TABLE public._filedge_tables (
    dest_table text NOT NULL,
    format_version bigint NOT NULL,
    taken_over bigint NOT NULL,
    head_position bigint NOT NULL,
    head_hash text,
    cdc_signature text
);
CREATE TABLE public.etl_file_audit (
    id bigint NOT NULL,
    filename text NOT NULL,
    source_dir text,
    content_hash text NOT NULL,
    state text NOT NULL,
    attempt_count integer DEFAULT 0 NOT NULL,
    error_message text,
    worker_id text,
    run_id text,
    row_count bigint,
    claimed_at timestamp with time zone,
    created_at timestamp with time zone NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    source_type text,
    source_name text,
    producer text,
    external_run_id text,
    manifest_payload text,
    manifest_version text,
    manifest_started_at timestamp with time zone,
    manifest_finished_at timestamp with time zone,
    manifest_record_count bigint,
    source_range text,
    quarantined_row_count bigint,
    quarantine_path text,
    pipeline text DEFAULT ''::text NOT NULL,
    directory text,
    byte_count bigint,
    file_position bigint,
    generation bigint DEFAULT 1 NOT NULL,
    claim_token text,
    heartbeat_at timestamp with time zone,
    interruption_count bigint DEFAULT 0 NOT NULL,
    death_count bigint DEFAULT 0 NOT NULL,
    retry_cap bigint,
    passed_over text
);
CREATE SEQUENCE public.etl_file_audit_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.etl_file_audit_id_seq OWNED BY public.etl_file_audit.id;
CREATE TABLE public.etl_file_events (
    id bigint NOT NULL,
    occurred_at timestamp with time zone NOT NULL,
    pipeline text NOT NULL,
    content_hash text,
    kind text NOT NULL,
    path text,
    detail text,
    manifest_payload text,
    run_id text,
    actor text NOT NULL
);
CREATE SEQUENCE public.etl_file_events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.etl_file_events_id_seq OWNED BY public.etl_file_events.id;
CREATE TABLE public.etl_file_paths (
    pipeline text NOT NULL,
    directory text NOT NULL,
    path text NOT NULL,
    content_hash text NOT NULL,
    stamp text NOT NULL
);
CREATE TABLE public.etl_schema_version (
    version integer NOT NULL
);
CREATE TABLE public.orders (
    id bigint,
    name text,
    day date,
    _source_file_hash text NOT NULL,
    _ingested_at timestamp with time zone NOT NULL
);
CREATE TABLE public.people (
    id text,
    seq bigint,
    name text,
    _source_file_hash text NOT NULL,
    _ingested_at timestamp with time zone NOT NULL
);
CREATE TABLE public.stock (
    id bigint,
    name text,
    _source_file_hash text NOT NULL,
    _ingested_at timestamp with time zone NOT NULL
);
ALTER TABLE ONLY public.etl_file_audit ALTER COLUMN id SET DEFAULT nextval('public.etl_file_audit_id_seq'::regclass);
ALTER TABLE ONLY public.etl_file_events ALTER COLUMN id SET DEFAULT nextval('public.etl_file_events_id_seq'::regclass);
INSERT INTO public._filedge_deleted_people VALUES ('4vf+AYyAuAYqgLs8XmPvL818jDRGF9oaxGC9o+27sXk=', 5, 1798614694279244);
INSERT INTO public._filedge_ledger VALUES ('orders', '931db09cef9af5722a5f76a624c13e1de84f89285beaee92f8021766ff74ac48', '3-packed.csv.gz', 1, 1798614693650934, 'loaded', 1, '2026-12-30 07:11:33.668373+00', 0);
INSERT INTO public._filedge_ledger VALUES ('orders', 'c4630e0f9b4fd6d444275c89ee629a24a0ef0e5622abb95634b4f4afae365e78', '4-quarantined.csv', 1, 1798614693650935, 'loaded', 1, '2026-12-30 07:11:33.702239+00', 1);
INSERT INTO public._filedge_ledger VALUES ('orders', '0894346fdddb5d3f6f4f51bb1b6583e28f592e2ee980d678195f4b997d7d425b', '5-log.csv', 1, 1798614693650936, 'loaded', 2, '2026-12-30 07:11:33.702239+00', 0);
INSERT INTO public._filedge_ledger VALUES ('orders', '09e4452ab37f25bb29c9242f2afe97c527f5362229a6e3e4d752aada798f0164', '6-dated.csv', 1, 1798614693650937, 'loaded', 1, '2026-12-30 07:11:33.702239+00', 0);
INSERT INTO public._filedge_ledger VALUES ('orders', '3dea600c992a2be3e519c6a038e17723a2763206f385766d409f04c5cf526070', '2-undone.csv', 1, 1798614693650933, 'undone', 0, '2026-12-30 07:11:33.668373+00', 0);
INSERT INTO public._filedge_ledger VALUES ('stock', '5e3faf8751eed134f94fddb9486c45b1fc09b13e75da922a624f6e242be65f2a', 's_20261201.csv', 1, 1798614694041374, 'loaded', 1, '2026-12-30 07:11:34.061767+00', 0);
INSERT INTO public._filedge_ledger VALUES ('stock', '13c348aa47f770c73d59dceb065e1001bad825199e15b212b4b0aa877c8184d9', 's_20261203.csv', 1, 1798614694041375, 'loaded', 1, '2026-12-30 07:11:34.069798+00', 0);
INSERT INTO public._filedge_ledger VALUES ('people', '10e199396beaa3f9b4b055e3697872f2c9060db259481d17e141c6e60903bda7', '1.ndjson', 1, 1798614694279244, 'loaded', 3, '2026-12-30 07:11:34.291987+00', 0);
INSERT INTO public._filedge_tables VALUES ('orders', 1, 0, 0, NULL, NULL);
INSERT INTO public._filedge_tables VALUES ('stock', 1, 0, 1798614694041375, '13c348aa47f770c73d59dceb065e1001bad825199e15b212b4b0aa877c8184d9', NULL);
INSERT INTO public._filedge_tables VALUES ('people', 1, 0, 1798614694279244, '10e199396beaa3f9b4b055e3697872f2c9060db259481d17e141c6e60903bda7', 'keys (id string) and sequence (seq integer)');
INSERT INTO public.etl_file_audit VALUES (1, '1-failed.csv', 'in/orders', '326b8e1bd2f4bcf1ee352fa2ac88caf0aa81d2cb7efef5d6366b1b9b6f29c759', 'FAILED', 1, 'more rows are bad than max_invalid_rows: 1, so nothing is loaded or quarantined. The first: row 1, line 2, column ''id'': ''x'' is not an integer. Correct it, list it in null_values: if it means no value, or declare type: string.', 'loader:3775:4209411142227433', '73e2d4ba-9477-4b73-a2a1-875eabacb770', NULL, '2026-12-30 07:11:33.662406+00', '2026-12-30 07:11:33.650931+00', '2026-12-30 07:11:33.682464+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'orders', '@FOLDER@/in/orders', 26, 1798614693650932, 1, '44b8d1905f1d6063a41c03afd3b33f98', '2026-12-30 07:11:33.662406+00', 0, 0, 1, NULL);
INSERT INTO public.etl_file_audit VALUES (3, '3-packed.csv.gz', 'in/orders', '931db09cef9af5722a5f76a624c13e1de84f89285beaee92f8021766ff74ac48', 'COMMITTED', 0, NULL, 'loader:3775:4209411142227433', '73e2d4ba-9477-4b73-a2a1-875eabacb770', 1, '2026-12-30 07:11:33.662406+00', '2026-12-30 07:11:33.650931+00', '2026-12-30 07:11:33.682464+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, 'orders', '@FOLDER@/in/orders', 35, 1798614693650934, 1, '44b8d1905f1d6063a41c03afd3b33f98', '2026-12-30 07:11:33.662406+00', 0, 0, 1, NULL);
INSERT INTO public.etl_file_audit VALUES (4, '4-quarantined.csv', 'in/orders', 'c4630e0f9b4fd6d444275c89ee629a24a0ef0e5622abb95634b4f4afae365e78', 'COMMITTED', 0, NULL, 'loader:3775:4209411142227433', '73e2d4ba-9477-4b73-a2a1-875eabacb770', 1, '2026-12-30 07:11:33.696786+00', '2026-12-30 07:11:33.650931+00', '2026-12-30 07:11:33.721343+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1, 'quarantine/4-quarantined.c4630e0f9b4f.quarantine.ndjson', 'orders', '@FOLDER@/in/orders', 44, 1798614693650935, 1, 'fc59f502bce06c98e113aa039d2f85b6', '2026-12-30 07:11:33.696786+00', 0, 0, 1, NULL);
INSERT INTO public.etl_file_audit VALUES (5, '5-log.csv', 'in/orders', '0894346fdddb5d3f6f4f51bb1b6583e28f592e2ee980d678195f4b997d7d425b', 'COMMITTED', 0, NULL, 'loader:3775:4209411142227433', '73e2d4ba-9477-4b73-a2a1-875eabacb770', 2, '2026-12-30 07:11:33.696786+00', '2026-12-30 07:11:33.650931+00', '2026-12-30 07:11:33.721343+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, 'orders', '@FOLDER@/in/orders', 30, 1798614693650936, 1, 'fc59f502bce06c98e113aa039d2f85b6', '2026-12-30 07:11:33.696786+00', 0, 0, 1, NULL);
INSERT INTO public.etl_file_audit VALUES (6, '6-dated.csv', 'in/orders', '09e4452ab37f25bb29c9242f2afe97c527f5362229a6e3e4d752aada798f0164', 'COMMITTED', 0, NULL, 'loader:3775:4209411142227433', '73e2d4ba-9477-4b73-a2a1-875eabacb770', 1, '2026-12-30 07:11:33.696786+00', '2026-12-30 07:11:33.650931+00', '2026-12-30 07:11:33.721343+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, 'orders', '@FOLDER@/in/orders', 28, 1798614693650937, 1, 'fc59f502bce06c98e113aa039d2f85b6', '2026-12-30 07:11:33.696786+00', 0, 0, 1, NULL);
INSERT INTO public.etl_file_audit VALUES (2, '2-undone.csv', 'in/orders', '3dea600c992a2be3e519c6a038e17723a2763206f385766d409f04c5cf526070', 'COMMITTED', 0, NULL, 'loader:3775:4209411142227433', '73e2d4ba-9477-4b73-a2a1-875eabacb770', 0, '2026-12-30 07:11:33.662406+00', '2026-12-30 07:11:33.650931+00', '2026-12-30 07:11:33.822084+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, 'orders', '@FOLDER@/in/orders', 19, 1798614693650933, 1, '44b8d1905f1d6063a41c03afd3b33f98', '2026-12-30 07:11:33.662406+00', 0, 0, 1, 'undone');
INSERT INTO public.etl_file_audit VALUES (7, 's_20261201.csv', 'in/stock', '5e3faf8751eed134f94fddb9486c45b1fc09b13e75da922a624f6e242be65f2a', 'COMMITTED', 0, NULL, 'loader:3793:121019583173758', '300c305e-e295-4ab0-9106-65b4e8ebc630', 1, '2026-12-30 07:11:34.054634+00', '2026-12-30 07:11:34.041373+00', '2026-12-30 07:11:34.073154+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, 'stock', '@FOLDER@/in/stock', 17, 1798614694041374, 1, '7d702f29021a3e69ea75ba7ab0287606', '2026-12-30 07:11:34.054634+00', 0, 0, 3, NULL);
INSERT INTO public.etl_file_audit VALUES (8, 's_20261203.csv', 'in/stock', '13c348aa47f770c73d59dceb065e1001bad825199e15b212b4b0aa877c8184d9', 'COMMITTED', 0, NULL, 'loader:3793:121019583173758', '300c305e-e295-4ab0-9106-65b4e8ebc630', 1, '2026-12-30 07:11:34.054634+00', '2026-12-30 07:11:34.041373+00', '2026-12-30 07:11:34.073154+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, 'stock', '@FOLDER@/in/stock', 17, 1798614694041375, 1, '7d702f29021a3e69ea75ba7ab0287606', '2026-12-30 07:11:34.054634+00', 0, 0, 3, NULL);
INSERT INTO public.etl_file_audit VALUES (9, '1.ndjson', 'in/people', '10e199396beaa3f9b4b055e3697872f2c9060db259481d17e141c6e60903bda7', 'COMMITTED', 0, NULL, 'loader:3802:2917804126558114', '6b760850-a039-495e-9b73-dda4c0fbdf51', 3, '2026-12-30 07:11:34.286132+00', '2026-12-30 07:11:34.279243+00', '2026-12-30 07:11:34.312836+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, 'people', '@FOLDER@/in/people', 128, 1798614694279244, 1, 'aba6c879ec003cb2f3283ba5dded8fe0', '2026-12-30 07:11:34.286132+00', 0, 0, 3, NULL);
INSERT INTO public.etl_file_events VALUES (1, '2026-12-30 07:11:33.650931+00', 'orders', '326b8e1bd2f4bcf1ee352fa2ac88caf0aa81d2cb7efef5d6366b1b9b6f29c759', 'delivered', '1-failed.csv', NULL, NULL, '73e2d4ba-9477-4b73-a2a1-875eabacb770', 'root@loader');
INSERT INTO public.etl_file_events VALUES (2, '2026-12-30 07:11:33.650931+00', 'orders', '3dea600c992a2be3e519c6a038e17723a2763206f385766d409f04c5cf526070', 'delivered', '2-undone.csv', NULL, NULL, '73e2d4ba-9477-4b73-a2a1-875eabacb770', 'root@loader');
INSERT INTO public.etl_file_events VALUES (3, '2026-12-30 07:11:33.650931+00', 'orders', '931db09cef9af5722a5f76a624c13e1de84f89285beaee92f8021766ff74ac48', 'delivered', '3-packed.csv.gz', NULL, NULL, '73e2d4ba-9477-4b73-a2a1-875eabacb770', 'root@loader');
INSERT INTO public.etl_file_events VALUES (4, '2026-12-30 07:11:33.650931+00', 'orders', 'c4630e0f9b4fd6d444275c89ee629a24a0ef0e5622abb95634b4f4afae365e78', 'delivered', '4-quarantined.csv', NULL, NULL, '73e2d4ba-9477-4b73-a2a1-875eabacb770', 'root@loader');
INSERT INTO public.etl_file_events VALUES (5, '2026-12-30 07:11:33.650931+00', 'orders', '0894346fdddb5d3f6f4f51bb1b6583e28f592e2ee980d678195f4b997d7d425b', 'delivered', '5-log.csv', NULL, NULL, '73e2d4ba-9477-4b73-a2a1-875eabacb770', 'root@loader');
INSERT INTO public.etl_file_events VALUES (6, '2026-12-30 07:11:33.650931+00', 'orders', '09e4452ab37f25bb29c9242f2afe97c527f5362229a6e3e4d752aada798f0164', 'delivered', '6-dated.csv', NULL, NULL, '73e2d4ba-9477-4b73-a2a1-875eabacb770', 'root@loader');
INSERT INTO public.etl_file_events VALUES (7, '2026-12-30 07:11:33.662406+00', 'orders', '326b8e1bd2f4bcf1ee352fa2ac88caf0aa81d2cb7efef5d6366b1b9b6f29c759', 'claimed', '1-failed.csv', 'attempt 1', NULL, '73e2d4ba-9477-4b73-a2a1-875eabacb770', 'root@loader');
INSERT INTO public.etl_file_events VALUES (8, '2026-12-30 07:11:33.662406+00', 'orders', '3dea600c992a2be3e519c6a038e17723a2763206f385766d409f04c5cf526070', 'claimed', '2-undone.csv', 'attempt 1', NULL, '73e2d4ba-9477-4b73-a2a1-875eabacb770', 'root@loader');
INSERT INTO public.etl_file_events VALUES (9, '2026-12-30 07:11:33.662406+00', 'orders', '931db09cef9af5722a5f76a624c13e1de84f89285beaee92f8021766ff74ac48', 'claimed', '3-packed.csv.gz', 'attempt 1', NULL, '73e2d4ba-9477-4b73-a2a1-875eabacb770', 'root@loader');
INSERT INTO public.etl_file_events VALUES (10, '2026-12-30 07:11:33.682464+00', 'orders', '326b8e1bd2f4bcf1ee352fa2ac88caf0aa81d2cb7efef5d6366b1b9b6f29c759', 'failed', '1-failed.csv', 'more rows are bad than max_invalid_rows: 1, so nothing is loaded or quarantined. The first: row 1, line 2, column ''id'': ''x'' is not an integer. Correct it, list it in null_values: if it means no value, or declare type: string.', NULL, '73e2d4ba-9477-4b73-a2a1-875eabacb770', 'root@loader');
INSERT INTO public.etl_file_events VALUES (11, '2026-12-30 07:11:33.682464+00', 'orders', '3dea600c992a2be3e519c6a038e17723a2763206f385766d409f04c5cf526070', 'committed', '2-undone.csv', '1 row', NULL, '73e2d4ba-9477-4b73-a2a1-875eabacb770', 'root@loader');
INSERT INTO public.etl_file_events VALUES (12, '2026-12-30 07:11:33.682464+00', 'orders', '931db09cef9af5722a5f76a624c13e1de84f89285beaee92f8021766ff74ac48', 'committed', '3-packed.csv.gz', '1 row', NULL, '73e2d4ba-9477-4b73-a2a1-875eabacb770', 'root@loader');
INSERT INTO public.etl_file_events VALUES (13, '2026-12-30 07:11:33.696786+00', 'orders', 'c4630e0f9b4fd6d444275c89ee629a24a0ef0e5622abb95634b4f4afae365e78', 'claimed', '4-quarantined.csv', 'attempt 1', NULL, '73e2d4ba-9477-4b73-a2a1-875eabacb770', 'root@loader');
INSERT INTO public.etl_file_events VALUES (14, '2026-12-30 07:11:33.696786+00', 'orders', '0894346fdddb5d3f6f4f51bb1b6583e28f592e2ee980d678195f4b997d7d425b', 'claimed', '5-log.csv', 'attempt 1', NULL, '73e2d4ba-9477-4b73-a2a1-875eabacb770', 'root@loader');
INSERT INTO public.etl_file_events VALUES (15, '2026-12-30 07:11:33.696786+00', 'orders', '09e4452ab37f25bb29c9242f2afe97c527f5362229a6e3e4d752aada798f0164', 'claimed', '6-dated.csv', 'attempt 1', NULL, '73e2d4ba-9477-4b73-a2a1-875eabacb770', 'root@loader');
INSERT INTO public.etl_file_events VALUES (16, '2026-12-30 07:11:33.721343+00', 'orders', 'c4630e0f9b4fd6d444275c89ee629a24a0ef0e5622abb95634b4f4afae365e78', 'committed', '4-quarantined.csv', '1 row', NULL, '73e2d4ba-9477-4b73-a2a1-875eabacb770', 'root@loader');
INSERT INTO public.etl_file_events VALUES (17, '2026-12-30 07:11:33.721343+00', 'orders', '0894346fdddb5d3f6f4f51bb1b6583e28f592e2ee980d678195f4b997d7d425b', 'committed', '5-log.csv', '2 rows', NULL, '73e2d4ba-9477-4b73-a2a1-875eabacb770', 'root@loader');
INSERT INTO public.etl_file_events VALUES (18, '2026-12-30 07:11:33.721343+00', 'orders', '09e4452ab37f25bb29c9242f2afe97c527f5362229a6e3e4d752aada798f0164', 'committed', '6-dated.csv', '1 row', NULL, '73e2d4ba-9477-4b73-a2a1-875eabacb770', 'root@loader');
INSERT INTO public.etl_file_events VALUES (19, '2026-12-30 07:11:33.819073+00', 'orders', '3dea600c992a2be3e519c6a038e17723a2763206f385766d409f04c5cf526070', 'undo_requested', NULL, 'no reason given', NULL, NULL, 'root@loader');
INSERT INTO public.etl_file_events VALUES (20, '2026-12-30 07:11:33.822084+00', 'orders', '3dea600c992a2be3e519c6a038e17723a2763206f385766d409f04c5cf526070', 'undone', NULL, 'no reason given', NULL, NULL, 'root@loader');
INSERT INTO public.etl_file_events VALUES (21, '2026-12-30 07:11:34.041373+00', 'stock', '5e3faf8751eed134f94fddb9486c45b1fc09b13e75da922a624f6e242be65f2a', 'delivered', 's_20261201.csv', NULL, NULL, '300c305e-e295-4ab0-9106-65b4e8ebc630', 'root@loader');
INSERT INTO public.etl_file_events VALUES (22, '2026-12-30 07:11:34.041373+00', 'stock', '13c348aa47f770c73d59dceb065e1001bad825199e15b212b4b0aa877c8184d9', 'delivered', 's_20261203.csv', NULL, NULL, '300c305e-e295-4ab0-9106-65b4e8ebc630', 'root@loader');
INSERT INTO public.etl_file_events VALUES (23, '2026-12-30 07:11:34.054634+00', 'stock', '5e3faf8751eed134f94fddb9486c45b1fc09b13e75da922a624f6e242be65f2a', 'claimed', 's_20261201.csv', 'attempt 1', NULL, '300c305e-e295-4ab0-9106-65b4e8ebc630', 'root@loader');
INSERT INTO public.etl_file_events VALUES (24, '2026-12-30 07:11:34.054634+00', 'stock', '13c348aa47f770c73d59dceb065e1001bad825199e15b212b4b0aa877c8184d9', 'claimed', 's_20261203.csv', 'attempt 1', NULL, '300c305e-e295-4ab0-9106-65b4e8ebc630', 'root@loader');
INSERT INTO public.etl_file_events VALUES (25, '2026-12-30 07:11:34.073154+00', 'stock', '5e3faf8751eed134f94fddb9486c45b1fc09b13e75da922a624f6e242be65f2a', 'committed', 's_20261201.csv', '1 row', NULL, '300c305e-e295-4ab0-9106-65b4e8ebc630', 'root@loader');
INSERT INTO public.etl_file_events VALUES (26, '2026-12-30 07:11:34.073154+00', 'stock', '13c348aa47f770c73d59dceb065e1001bad825199e15b212b4b0aa877c8184d9', 'committed', 's_20261203.csv', '1 row', NULL, '300c305e-e295-4ab0-9106-65b4e8ebc630', 'root@loader');
INSERT INTO public.etl_file_events VALUES (27, '2026-12-30 07:11:34.279243+00', 'people', '10e199396beaa3f9b4b055e3697872f2c9060db259481d17e141c6e60903bda7', 'delivered', '1.ndjson', NULL, NULL, '6b760850-a039-495e-9b73-dda4c0fbdf51', 'root@loader');
INSERT INTO public.etl_file_events VALUES (28, '2026-12-30 07:11:34.286132+00', 'people', '10e199396beaa3f9b4b055e3697872f2c9060db259481d17e141c6e60903bda7', 'claimed', '1.ndjson', 'attempt 1', NULL, '6b760850-a039-495e-9b73-dda4c0fbdf51', 'root@loader');
INSERT INTO public.etl_file_events VALUES (29, '2026-12-30 07:11:34.312836+00', 'people', '10e199396beaa3f9b4b055e3697872f2c9060db259481d17e141c6e60903bda7', 'committed', '1.ndjson', '3 rows', NULL, '6b760850-a039-495e-9b73-dda4c0fbdf51', 'root@loader');
INSERT INTO public.etl_file_paths VALUES ('orders', '@FOLDER@/in/orders', '1-failed.csv', '326b8e1bd2f4bcf1ee352fa2ac88caf0aa81d2cb7efef5d6366b1b9b6f29c759', '');
INSERT INTO public.etl_file_paths VALUES ('orders', '@FOLDER@/in/orders', '2-undone.csv', '3dea600c992a2be3e519c6a038e17723a2763206f385766d409f04c5cf526070', '');
INSERT INTO public.etl_file_paths VALUES ('orders', '@FOLDER@/in/orders', '3-packed.csv.gz', '931db09cef9af5722a5f76a624c13e1de84f89285beaee92f8021766ff74ac48', '');
INSERT INTO public.etl_file_paths VALUES ('orders', '@FOLDER@/in/orders', '4-quarantined.csv', 'c4630e0f9b4fd6d444275c89ee629a24a0ef0e5622abb95634b4f4afae365e78', '');
INSERT INTO public.etl_file_paths VALUES ('orders', '@FOLDER@/in/orders', '5-log.csv', '0894346fdddb5d3f6f4f51bb1b6583e28f592e2ee980d678195f4b997d7d425b', '');
INSERT INTO public.etl_file_paths VALUES ('orders', '@FOLDER@/in/orders', '6-dated.csv', '09e4452ab37f25bb29c9242f2afe97c527f5362229a6e3e4d752aada798f0164', '');
INSERT INTO public.etl_file_paths VALUES ('stock', '@FOLDER@/in/stock', 's_20261201.csv', '5e3faf8751eed134f94fddb9486c45b1fc09b13e75da922a624f6e242be65f2a', '');
INSERT INTO public.etl_file_paths VALUES ('stock', '@FOLDER@/in/stock', 's_20261203.csv', '13c348aa47f770c73d59dceb065e1001bad825199e15b212b4b0aa877c8184d9', '');
INSERT INTO public.etl_file_paths VALUES ('people', '@FOLDER@/in/people', '1.ndjson', '10e199396beaa3f9b4b055e3697872f2c9060db259481d17e141c6e60903bda7', '');
INSERT INTO public.etl_schema_version VALUES (1);
INSERT INTO public.orders VALUES (30, 'name 30', NULL, '931db09cef9af5722a5f76a624c13e1de84f89285beaee92f8021766ff74ac48', '2026-12-30 07:11:33.668373+00');
INSERT INTO public.orders VALUES (40, 'name 40', NULL, 'c4630e0f9b4fd6d444275c89ee629a24a0ef0e5622abb95634b4f4afae365e78', '2026-12-30 07:11:33.702239+00');
INSERT INTO public.orders VALUES (50, 'name 50', NULL, '0894346fdddb5d3f6f4f51bb1b6583e28f592e2ee980d678195f4b997d7d425b', '2026-12-30 07:11:33.702239+00');
INSERT INTO public.orders VALUES (51, 'name 51', NULL, '0894346fdddb5d3f6f4f51bb1b6583e28f592e2ee980d678195f4b997d7d425b', '2026-12-30 07:11:33.702239+00');
INSERT INTO public.orders VALUES (60, 'a', '2026-04-25', '09e4452ab37f25bb29c9242f2afe97c527f5362229a6e3e4d752aada798f0164', '2026-12-30 07:11:33.702239+00');
INSERT INTO public.people VALUES ('vjIDSKHejPQOgZkH3OvncV+EP8Tqj2568m+NYIpDPkI=', 1, 'Abeo9x3CbGjq7T8gDqTL50/UowUxPfwDcbn1ult7Rcee', '10e199396beaa3f9b4b055e3697872f2c9060db259481d17e141c6e60903bda7', '2026-12-30 07:11:34.291987+00');
INSERT INTO public.stock VALUES (3, 'name 3', '13c348aa47f770c73d59dceb065e1001bad825199e15b212b4b0aa877c8184d9', '2026-12-30 07:11:34.069798+00');
SELECT pg_catalog.setval('public.etl_file_audit_id_seq', 9, true);
SELECT pg_catalog.setval('public.etl_file_events_id_seq', 29, true);
ALTER TABLE ONLY public._filedge_deleted_people
    ADD CONSTRAINT _filedge_deleted_people_pkey PRIMARY KEY (key_1);
ALTER TABLE ONLY public._filedge_ledger
    ADD CONSTRAINT _filedge_ledger_pkey PRIMARY KEY (dest_table, content_hash);
ALTER TABLE ONLY public._filedge_tables
    ADD CONSTRAINT _filedge_tables_pkey PRIMARY KEY (dest_table);
ALTER TABLE ONLY public.etl_file_audit
    ADD CONSTRAINT etl_file_audit_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.etl_file_events
    ADD CONSTRAINT etl_file_events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.etl_file_paths
    ADD CONSTRAINT etl_file_paths_pkey PRIMARY KEY (pipeline, directory, path);
CREATE INDEX _filedge_keys_people ON public.people USING btree (id);
CREATE INDEX etl_file_audit_failed ON public.etl_file_audit USING btree (state, pipeline, updated_at, attempt_count, retry_cap, death_count, passed_over) WHERE (state = 'FAILED'::text);
CREATE UNIQUE INDEX etl_file_audit_identity ON public.etl_file_audit USING btree (content_hash, pipeline);
CREATE INDEX etl_file_audit_loaded ON public.etl_file_audit USING btree (state, pipeline, passed_over, updated_at, row_count, byte_count) WHERE (state = 'COMMITTED'::text);
CREATE INDEX etl_file_audit_order ON public.etl_file_audit USING btree (pipeline, file_position);
CREATE INDEX etl_file_audit_passed_over ON public.etl_file_audit USING btree (passed_over, state, pipeline) WHERE (passed_over IS NOT NULL);
CREATE INDEX etl_file_audit_quarantined ON public.etl_file_audit USING btree (pipeline, quarantined_row_count) WHERE (quarantined_row_count > 0);
CREATE INDEX etl_file_audit_state ON public.etl_file_audit USING btree (state, pipeline);
CREATE INDEX etl_file_audit_waiting ON public.etl_file_audit USING btree (state, pipeline, passed_over, updated_at) WHERE ((state = 'PENDING'::text) AND (directory IS NOT NULL));
CREATE INDEX etl_file_events_file ON public.etl_file_events USING btree (content_hash);

# A table's changes, as Debezium sends them by default.
format: ndjson
dest_table: customers
source_manifest: required
write_mode: cdc
cdc: {envelope: debezium, keys: [id]}

connector:
  type: sqlite
  url: sqlite:///customers.db

columns:
  - {source: id, dest: id, type: integer}
  - {source: plan, dest: plan, type: string}
  - {source: balance, dest: balance, type: "decimal(12,2)", required: false}
  - {source: rate, dest: rate, type: "decimal(12,4)", required: false}
  - {source: joined_on, dest: joined_on, type: date, required: false}
  - {source: seen_at, dest: seen_at, type: timestamp, required: false}
  - {source: paid_at, dest: paid_at, type: timestamp, required: false}
  - {source: wakes_at, dest: wakes_at, type: string, required: false}
  - {source: active, dest: active, type: boolean, required: false}
  - {source: tags, dest: tags, type: json, required: false}
  - {source: bio, dest: bio, type: string, required: false}

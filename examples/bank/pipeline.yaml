format: csv
dest_table: payments
connector: {type: sqlite, url: "sqlite:///bank.db"}
timezone: Europe/Berlin

pgp:
  key: env:OUR_PGP_KEY
  signed_by: [env:BANK_PGP_KEY]
trailer:
  match: '^TRL'
  count: {field: 2}
  sums: {amount: {field: 3}}
checks:
  unique: [payment_id]

columns:
  - {from: path, pattern: 'settle_(\d{8})', dest: day, type: date}
  - {source: payment_id, dest: payment_id, type: string}
  - {source: amount, dest: amount, type: "decimal(12,2)", check: {min: 0}}
  - {source: currency, dest: currency, type: string, check: {in: [EUR]}}

expect: {by: "09:00"}
notify: {url: env:HOOK}
archive: done/%Y/%m

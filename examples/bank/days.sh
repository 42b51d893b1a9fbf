#!/usr/bin/env bash
# Three days of the feed. demo.sh starts the servers, and then this.
# shellcheck source=examples/demo.sh
source "$DEMO"
# Ahead of the test tools, which include Python Filedge under the same names.
PATH=$PROGRAMS:$PATH
export FAKETIME_DONT_FAKE_MONOTONIC=1 NO_FAKE_STAT=1

feed=(--dir incoming --config pipeline.yaml)
fetch=(filedge-fetch --config sources.yaml --source bank --log-format text)
run=(filedge run "${feed[@]}" --log-format text)

# bank_sends DAY CSV
bank_sends() {
  local file
  file=server/out/settle_$(date -d "$1" +%Y%m%d).csv.zip.pgp
  python -m zipfile --create settlement.zip "$2"
  gpg --homedir "$BANK_KEYRING" --quiet --sign --local-user bank@ --encrypt --recipient us@ -o "$file" settlement.zip
  rm settlement.zip
  touch -d '5 minutes ago' "$file"
}

must_fail() { if "$@"; then exit 1; fi; }

say "These two files are all the set-up."
show cat sources.yaml pipeline.yaml

say "The bank zips today's settlement, signs it, encrypts it, and puts it on its server."
show cat settlement.csv
bank_sends today settlement.csv

say "Fetch it, and load it."
show "${fetch[@]}"
show "${run[@]}"
python -m sqlite3 bank.db "SELECT day, payment_id, amount FROM payments"

say "It has moved on the server, and is in our archive, still encrypted."
show find server incoming "done" -type f

say "Verify reads it again from the archive. Trace follows one payment to its line."
show filedge verify "${feed[@]}"
show filedge trace --config pipeline.yaml --where payment_id=P-1003

say "The next day's export is cut short before it is signed. None of its rows loads."
sed 's/P-1/P-2/' settlement.csv | head -4 >cut.csv
bank_sends tomorrow cut.csv
show "${fetch[@]}"
must_fail show "${run[@]}"
show filedge dismiss "settle_$(date -d tomorrow +%Y%m%d).csv.zip.pgp" --reason "the bank will send it again"
show filedge status --check

say "Two days on, by a clock that is set ahead, nothing has come. The check is red, and two runs tell the hook once."
must_fail show faketime -f +2d filedge status --check
show faketime -f +2d "${run[@]}"
show faketime -f +2d "${run[@]}"
show cat chat.log

say "Everything is in build/demo/bank."

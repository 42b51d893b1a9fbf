# shellcheck shell=bash
# shellcheck source=examples/demo.sh
source "$DEMO"
# Ahead of the test tools, which include Python Filedge under the same names.
PATH=$PROGRAMS:$PATH

land=(filedge-materialize --config sources.yaml --source customers --log-format text)
load=(filedge run --dir landing --config pipeline.yaml --log-format text --log-level WARNING)

# Kills the command as soon as it has written a file that matches the pattern.
kill_on() {
  touch started
  "${@:2}" >/dev/null 2>&1 &
  while kill -0 $! 2>/dev/null && [[ -z $(find . -path "$1" -newer started 2>/dev/null) ]]; do :; done
  if kill -KILL $! 2>/dev/null; then echo "Killed $2."; fi
  wait $! 2>/dev/null || true
}

say "Debezium has taken a snapshot of 300 customers, while a transaction was changing half of them."
show grep -v '^  - ' pipeline.yaml

for round in 1 2 3; do
  say "Round $round: 500 random inserts, updates, deletes and changes of key. Each program is killed, and run again."
  python shop.py change 500 "$round"
  kill_on './landing/*' "${land[@]}"
  show "${land[@]}"
  kill_on './customers.db*' "${load[@]}"
  show "${load[@]}"
done

say "The mirror beside its source, and the proof."
python shop.py compare
show filedge verify --dir landing --config pipeline.yaml

#!/usr/bin/env bash
# Debezium follows a PostgreSQL table, and Filedge keeps a mirror of it, through kills.
source examples/demo.sh

# The servers come with the test tools.
[[ ${1:-} == --has-tools ]] || exec ./dev exec bash examples/debezium/demo.sh --has-tools
root=$PWD
start_demo debezium
echo "Starting PostgreSQL, Apache Kafka and Debezium on loopback..."
PYTHONPATH=${PYTHONPATH:-$root} PROGRAMS=${PROGRAMS:-$root/build/release/bin} DEMO=$root/examples/demo.sh \
  python shop.py serve bash mirror.sh

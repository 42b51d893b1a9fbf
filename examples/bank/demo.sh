#!/usr/bin/env bash
# A signed, encrypted, zipped settlement file goes from a bank's SFTP server into a table, with no script on the way.
source examples/demo.sh

# The servers and gpg come with the test tools.
[[ ${1:-} == --has-tools ]] || exec ./dev exec bash examples/bank/demo.sh --has-tools
root=$PWD
start_demo bank
echo "Starting the bank's SFTP server and a chat hook on loopback..."
PYTHONPATH=${PYTHONPATH:-$root} PROGRAMS=${PROGRAMS:-$root/build/release/bin} DEMO=$root/examples/demo.sh \
  python with_bank.py bash days.sh

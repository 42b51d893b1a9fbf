version: 1
sources:
  - name: bank
    type: sftp
    host: 127.0.0.1
    port: 22
    user: bank
    key: keys/ssh
    known_hosts: keys/known_hosts
    path: out
    pattern: settle_*.csv.zip.pgp
    after: {move: sent}
    watched_directory: incoming
    staging_dir: staging
    state_dir: state

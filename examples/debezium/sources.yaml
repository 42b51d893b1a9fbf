version: 1
sources:
  - name: customers
    type: kafka
    brokers: ${BROKERS}
    topic: shop.public.customers
    consumer_group: filedge.customers
    watched_directory: landing
    staging_dir: staging
    state_dir: state
    batch_size: 100
    librdkafka: {session.timeout.ms: 3000} # so that the demo's killed member is soon replaced

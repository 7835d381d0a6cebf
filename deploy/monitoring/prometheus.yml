# Scrapes one replica of each program, started with METRICS_LISTEN on its usual port.
# The rules and the dashboard work with any job names, and with any kind of discovery.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: lockstock
    static_configs:
      - targets:
          - 127.0.0.1:7410  # gateway
          - 127.0.0.1:7411  # order
          - 127.0.0.1:7412  # stock
          - 127.0.0.1:7413  # release-worker
          - 127.0.0.1:7414  # webhook, if you run it

# For one deployment. docs/operating.md gives each alert's remedy.
# Programs are told apart by lockstock_build_info, so jobs may have any names.
groups:
  - name: lockstock
    rules:
      - alert: LockstockProgramAbsent
        # Drop the gateway's line if you run none. The webhook program is missed only if it has run.
        expr: |
          absent(lockstock_build_info{program="lockstock-order"})
          or absent(lockstock_build_info{program="lockstock-stock"})
          or absent(lockstock_build_info{program="lockstock-release-worker"})
          or absent(lockstock_build_info{program="lockstock-gateway"})
          or (group by (program) (last_over_time(lockstock_build_info{program="lockstock-webhook"}[7d]))
            unless on (program) lockstock_build_info)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica of {{ $labels.program }} answers.

      - alert: LockstockReplicaDown
        expr: up == 0 and on (job, instance) last_over_time(lockstock_build_info[1d])
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The replica at {{ $labels.instance }} does not answer.

      - alert: LockstockDatabaseUnreachable
        expr: lockstock_database_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The replica at {{ $labels.instance }} cannot reach its database.

      - alert: LockstockBrokerUnreachable
        expr: lockstock_broker_up == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The replica at {{ $labels.instance }} cannot reach the broker.

      - alert: LockstockClosedForRecovery
        expr: max(lockstock_recovering) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Checkout is closed for a recovery.

      # These three have data only on a cluster.
      - alert: LockstockDatabaseHasNoSpare
        expr: min(lockstock_database_spare_nodes) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: One more failure of a Galera node would stop the shop.

      - alert: LockstockBrokerHasNoSpare
        expr: max(lockstock_broker_spare_nodes) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: One more failure of a RabbitMQ node may stop a queue.

      # A failover moves the writing once or twice for each service.
      - alert: LockstockTwoWriters
        expr: sum(increase(lockstock_database_turns_total[5m])) > 20
        labels: {severity: warning}
        annotations:
          summary: The replicas write through different Galera nodes, and wait for each other.

      # A restart ends every waiting long poll at once, and so can outnumber a quiet feed's answers.
      - alert: LockstockCallsFailing
        expr: |
          sum by (method) (rate(lockstock_calls_total{method=~"lockstock.*",
            code=~"UNAVAILABLE|DEADLINE_EXCEEDED|INTERNAL|DATA_LOSS|UNKNOWN"}[5m])
            unless rate(lockstock_calls_total{method=~".*/Events", code="UNAVAILABLE"}[5m]))
          / sum by (method) (rate(lockstock_calls_total[5m])) > 0.05
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Over 5% of the calls to {{ $labels.method }} fail.

      # Long polls would both raise this at a restart, and drown the failures of other requests.
      - alert: LockstockGatewayFailing
        expr: |
          sum(rate(lockstock_http_requests_total{route!~".*Events", status=~"5..|429"}[5m]))
          / sum(rate(lockstock_http_requests_total{route!~".*Events"}[5m])) > 0.05
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Over 5% of HTTP requests fail or are shed.

      - alert: LockstockShedding
        expr: |
          sum by (method) (rate(lockstock_calls_total{code="RESOURCE_EXHAUSTED"}[5m]))
          / sum by (method) (rate(lockstock_calls_total[5m])) > 0.01
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of the calls to {{ $labels.method }} are shed.

      - alert: LockstockSubmitsSlow
        expr: |
          histogram_quantile(0.99, sum by (le) (rate(
            lockstock_call_duration_seconds_bucket{method="lockstock.v1.OrderService/Submit"}[5m]
          ))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of Submits take more than a second.

      - alert: LockstockOutboxOld
        expr: |
          max by (program) (lockstock_outbox_age_seconds
            * on (job, instance) group_left (program) lockstock_build_info) > 120
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The messages of {{ $labels.program }} wait over two minutes to be published.

      - alert: LockstockChecksOverdue
        expr: max(lockstock_overdue_check_seconds) > 300
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The sweep is over five minutes behind.

      - alert: LockstockExpiryOverdue
        expr: max(lockstock_overdue_expiry_seconds) > 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Unpaid orders keep their stock over a minute past their deadline.

      - alert: LockstockJournalOverdue
        expr: max(lockstock_owed_entry_seconds) > 120
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A shipment, amendment or return has waited over two minutes to reach stock.

      # A replica that has lost the broker keeps its last view of the queues, so it is left out.
      - alert: LockstockNoWorker
        expr: |
          max(lockstock_queue_consumers{queue="stock.release.stock.queue"}
            and on (job, instance) lockstock_broker_up == 1) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No worker consumes the release queue, so no stock is given back.

      - alert: LockstockReleaseBacklog
        expr: |
          max(lockstock_queue_messages{queue="stock.release.stock.queue"}
            and on (job, instance) lockstock_broker_up == 1) > 1000
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 1,000 messages wait for the worker.

      - alert: LockstockMessagesParked
        expr: |
          max(lockstock_queue_messages{queue="stock.parked.queue"}
            and on (job, instance) lockstock_broker_up == 1) > 0
        labels: {severity: warning}
        annotations:
          summary: The worker has given up on some messages.

      - alert: LockstockWorkerRequeueing
        expr: sum(rate(lockstock_requeues_total[2m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The worker keeps putting messages back.

      - alert: LockstockAbortsSurging
        expr: |
          sum(increase(lockstock_releases_total{cause="aborted"}[15m])) > 10
          and sum(increase(lockstock_releases_total{cause="aborted"}[15m])) > 0.05 *
            sum(increase(lockstock_calls_total{method="lockstock.v1.OrderService/Submit"}[15m]))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Over 5% of Submits lock stock and then save no order.

      - alert: LockstockWebhooksBehind
        expr: max by (feed) (lockstock_webhook_lag_seconds) > 300
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The webhooks of the {{ $labels.feed }} feed are over five minutes behind.

      - alert: LockstockWebhooksFailing
        expr: |
          sum by (feed) (rate(lockstock_webhook_failures_total[3m])) > 0
          unless sum by (feed) (rate(lockstock_webhook_events_total[3m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: No webhook of the {{ $labels.feed }} feed gets through.

      # A gap is most often found at a start, before the first scrape, which increase() cannot see.
      - alert: LockstockWebhookGap
        expr: |
          sum by (feed) (increase(lockstock_webhook_gaps_total[1h]) > 0
            or lockstock_webhook_gaps_total > 0
              and on (job, instance) time() - process_start_time_seconds < 3600)
        labels: {severity: critical}
        annotations:
          summary: The receiver may have missed events of the {{ $labels.feed }} feed.

      - alert: LockstockTokensFileFaulty
        expr: lockstock_tokens_file_faults > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: The replica at {{ $labels.instance }} cannot use all of its tokens file.

      - alert: LockstockCertificateExpiring
        expr: lockstock_certificate_expiry_timestamp_seconds - time() < 14 * 86400
        labels: {severity: warning}
        annotations:
          summary: The certificate in use at {{ $labels.instance }} has under 14 days left.

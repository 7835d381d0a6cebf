# For one deployment. docs/operating.md gives each alert's remedy.
# Programs are told apart by lockstock_build_info, so jobs may have any names.
groups:
  - name: lockstock
    rules:
      - alert: LockstockProgramAbsent
        # Drop the last line if you run no gateway.
        expr: |
          absent(lockstock_build_info{program="lockstock-order"})
          or absent(lockstock_build_info{program="lockstock-stock"})
          or absent(lockstock_build_info{program="lockstock-release-worker"})
          or absent(lockstock_build_info{program="lockstock-gateway"})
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

      - alert: LockstockCallsFailing
        expr: |
          sum by (method) (rate(lockstock_calls_total{method=~"lockstock.*",
            code=~"UNAVAILABLE|DEADLINE_EXCEEDED|INTERNAL|DATA_LOSS|UNKNOWN"}[5m]))
          / sum by (method) (rate(lockstock_calls_total[5m])) > 0.05
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Over 5% of the calls to {{ $labels.method }} fail.

      - alert: LockstockGatewayFailing
        expr: |
          sum(rate(lockstock_http_requests_total{status=~"5..|429"}[5m]))
          / sum(rate(lockstock_http_requests_total[5m])) > 0.05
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

      - alert: LockstockCertificateExpiring
        expr: lockstock_certificate_expiry_timestamp_seconds - time() < 14 * 86400
        labels: {severity: warning}
        annotations:
          summary: The certificate in use at {{ $labels.instance }} has under 14 days left.

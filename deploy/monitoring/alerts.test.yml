# promtool test rules alerts.test.yml
# Each alert is quiet at 20 minutes, and fires at 40. The series have a value a minute.
rule_files:
  - alerts.yml

tests:
  - name: LockstockProgramAbsent, where one replica of two is enough, and none is not
    interval: 1m
    input_series:
      - series: lockstock_build_info{program="lockstock-order", instance="a"}
        values: 1x5 stale
      - series: lockstock_build_info{program="lockstock-order", instance="b"}
        values: 1x25 stale
      - series: lockstock_build_info{program="lockstock-stock", instance="c"}
        values: 1x60
      - series: lockstock_build_info{program="lockstock-release-worker", instance="d"}
        values: 1x60
      - series: lockstock_build_info{program="lockstock-gateway", instance="e"}
        values: 1x60
    alert_rule_test:
      - {alertname: LockstockProgramAbsent, eval_time: 20m, exp_alerts: []}
      - alertname: LockstockProgramAbsent
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: critical, program: lockstock-order}
            exp_annotations:
              summary: No replica of lockstock-order answers.

  - name: LockstockProgramAbsent, where the webhook program is missed once it has run
    interval: 1m
    input_series:
      - series: lockstock_build_info{program="lockstock-order", instance="a"}
        values: 1x60
      - series: lockstock_build_info{program="lockstock-stock", instance="b"}
        values: 1x60
      - series: lockstock_build_info{program="lockstock-release-worker", instance="c"}
        values: 1x60
      - series: lockstock_build_info{program="lockstock-gateway", instance="d"}
        values: 1x60
      - series: lockstock_build_info{program="lockstock-webhook", instance="e"}
        values: 1x5 stale
      - series: lockstock_build_info{program="lockstock-webhook", instance="f"}
        values: 1x25 stale
    alert_rule_test:
      - {alertname: LockstockProgramAbsent, eval_time: 20m, exp_alerts: []}
      - alertname: LockstockProgramAbsent
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: critical, program: lockstock-webhook}
            exp_annotations:
              summary: No replica of lockstock-webhook answers.

  - name: LockstockReplicaDown, where neither a restart nor another product's target counts
    interval: 1m
    input_series:
      - series: lockstock_build_info{program="lockstock-order", instance="a"}
        values: 1x16 stale _x2 1x5 stale
      - series: up{instance="a"}
        values: 1x16 0x2 1x5 0x30
      - series: up{instance="other"}
        values: 0x60
    alert_rule_test:
      - {alertname: LockstockReplicaDown, eval_time: 20m, exp_alerts: []}
      - alertname: LockstockReplicaDown
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: The replica at a does not answer.

  - name: LockstockDatabaseUnreachable, where one failed look is not an outage
    interval: 1m
    input_series:
      - series: lockstock_database_up{instance="a"}
        values: 1x19 0 1x5 0x30
    alert_rule_test:
      - {alertname: LockstockDatabaseUnreachable, eval_time: 20m, exp_alerts: []}
      - alertname: LockstockDatabaseUnreachable
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: The replica at a cannot reach its database.

  - name: LockstockBrokerUnreachable, where a restart of the broker is not an outage
    interval: 1m
    input_series:
      - series: lockstock_broker_up{instance="a"}
        values: 1x17 0x2 1x5 0x30
    alert_rule_test:
      - {alertname: LockstockBrokerUnreachable, eval_time: 20m, exp_alerts: []}
      - alertname: LockstockBrokerUnreachable
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: The replica at a cannot reach the broker.

  - name: LockstockCallsFailing, where refusals and health checks are not failures
    interval: 1m
    input_series:
      - series: lockstock_calls_total{method="lockstock.v1.OrderService/Submit", code="OK"}
        values: 0+100x60
      - series: lockstock_calls_total{method="lockstock.v1.OrderService/Submit", code="FAILED_PRECONDITION"}
        values: 0+100x60
      - series: lockstock_calls_total{method="lockstock.v1.OrderService/Submit", code="UNAVAILABLE"}
        values: 0+5x20 120+20x39
      - series: lockstock_calls_total{method="grpc.health.v1.Health/Check", code="UNAVAILABLE"}
        values: 0+10x60
    alert_rule_test:
      - {alertname: LockstockCallsFailing, eval_time: 20m, exp_alerts: []}
      - alertname: LockstockCallsFailing
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: critical, method: lockstock.v1.OrderService/Submit}
            exp_annotations:
              summary: Over 5% of the calls to lockstock.v1.OrderService/Submit fail.

  - name: LockstockCallsFailing, where long polls that restarts end are let pass, and damage is not
    interval: 1m
    input_series:
      - series: lockstock_calls_total{method="lockstock.v1.OrderService/Events", code="OK"}
        values: 0+100x60
      - series: lockstock_calls_total{method="lockstock.v1.OrderService/Events", code="UNAVAILABLE"}
        values: 0+100x60
      - series: lockstock_calls_total{method="lockstock.v1.OrderService/Events", code="DATA_LOSS"}
        values: 0x20 20+20x39
    alert_rule_test:
      - {alertname: LockstockCallsFailing, eval_time: 20m, exp_alerts: []}
      - alertname: LockstockCallsFailing
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: critical, method: lockstock.v1.OrderService/Events}
            exp_annotations:
              summary: Over 5% of the calls to lockstock.v1.OrderService/Events fail.

  - name: LockstockGatewayFailing, where a client's mistakes are not failures
    interval: 1m
    input_series:
      - series: lockstock_http_requests_total{status="200"}
        values: 0+100x60
      - series: lockstock_http_requests_total{status="404"}
        values: 0+100x60
      - series: lockstock_http_requests_total{status="503"}
        values: 0+5x60
      - series: lockstock_http_requests_total{status="429"}
        values: 0x20 10+10x39
    alert_rule_test:
      - {alertname: LockstockGatewayFailing, eval_time: 20m, exp_alerts: []}
      - alertname: LockstockGatewayFailing
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Over 5% of HTTP requests fail or are shed.

  - name: LockstockGatewayFailing, where long polls neither raise it nor hide it
    interval: 1m
    input_series:
      - series: lockstock_http_requests_total{route="submitOrder", status="200"}
        values: 0+100x60
      - series: lockstock_http_requests_total{route="submitOrder", status="503"}
        values: 0x20 10+10x39
      - series: lockstock_http_requests_total{route="getOrderEvents", status="503"}
        values: 0+100x60
      - series: lockstock_http_requests_total{route="getStockEvents", status="200"}
        values: 0x20 9000+9000x39
    alert_rule_test:
      - {alertname: LockstockGatewayFailing, eval_time: 20m, exp_alerts: []}
      - alertname: LockstockGatewayFailing
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Over 5% of HTTP requests fail or are shed.

  - name: LockstockShedding, where a little is let pass
    interval: 1m
    input_series:
      - series: lockstock_calls_total{method="lockstock.v1.OrderService/Submit", code="OK"}
        values: 0+1000x60
      - series: lockstock_calls_total{method="lockstock.v1.OrderService/Submit", code="RESOURCE_EXHAUSTED"}
        values: 0+5x20 120+20x39
    alert_rule_test:
      - {alertname: LockstockShedding, eval_time: 20m, exp_alerts: []}
      - alertname: LockstockShedding
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, method: lockstock.v1.OrderService/Submit}
            exp_annotations:
              summary: Over 1% of the calls to lockstock.v1.OrderService/Submit are shed.

  - name: LockstockSubmitsSlow, where one slow Submit in 200 is let pass, and one in 20 is not
    interval: 1m
    input_series:
      - series: lockstock_call_duration_seconds_bucket{method="lockstock.v1.OrderService/Submit", le="1"}
        values: 0+995x20 20850+950x39
      - series: lockstock_call_duration_seconds_bucket{method="lockstock.v1.OrderService/Submit", le="5"}
        values: 0+1000x60
      - series: lockstock_call_duration_seconds_bucket{method="lockstock.v1.OrderService/Submit", le="+Inf"}
        values: 0+1000x60
    alert_rule_test:
      - {alertname: LockstockSubmitsSlow, eval_time: 20m, exp_alerts: []}
      - alertname: LockstockSubmitsSlow
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Over 1% of Submits take more than a second.

  - name: LockstockOutboxOld, where two replicas raise one alert
    interval: 1m
    input_series:
      - series: lockstock_build_info{program="lockstock-order", instance="a"}
        values: 1x60
      - series: lockstock_build_info{program="lockstock-order", instance="b"}
        values: 1x60
      - series: lockstock_outbox_age_seconds{instance="a"}
        values: 100x20 160+60x39
      - series: lockstock_outbox_age_seconds{instance="b"}
        values: 100x20 160+60x39
    alert_rule_test:
      - {alertname: LockstockOutboxOld, eval_time: 20m, exp_alerts: []}
      - alertname: LockstockOutboxOld
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, program: lockstock-order}
            exp_annotations:
              summary: The messages of lockstock-order wait over two minutes to be published.

  - name: LockstockChecksOverdue, where a short lag is let pass
    interval: 1m
    input_series:
      - series: lockstock_overdue_check_seconds
        values: 200x20 260+60x39
    alert_rule_test:
      - {alertname: LockstockChecksOverdue, eval_time: 20m, exp_alerts: []}
      - alertname: LockstockChecksOverdue
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The sweep is over five minutes behind.

  - name: LockstockExpiryOverdue, where a short lag is let pass
    interval: 1m
    input_series:
      - series: lockstock_overdue_expiry_seconds
        values: 30x20 90+60x39
    alert_rule_test:
      - {alertname: LockstockExpiryOverdue, eval_time: 20m, exp_alerts: []}
      - alertname: LockstockExpiryOverdue
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Unpaid orders keep their stock over a minute past their deadline.

  - name: LockstockJournalOverdue, where an entry may wait for its next reminder
    interval: 1m
    input_series:
      - series: lockstock_owed_entry_seconds
        values: 65x20 125+60x39
    alert_rule_test:
      - {alertname: LockstockJournalOverdue, eval_time: 20m, exp_alerts: []}
      - alertname: LockstockJournalOverdue
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A shipment, amendment or return has waited over two minutes to reach stock.

  - name: LockstockNoWorker, where a stale view hides nothing
    interval: 1m
    input_series:
      - series: lockstock_broker_up{instance="a"}
        values: 1x60
      - series: lockstock_broker_up{instance="b"}
        values: 0x60
      - series: lockstock_queue_consumers{queue="stock.release.stock.queue", instance="a"}
        values: 1x20 0x39
      - series: lockstock_queue_consumers{queue="stock.release.stock.queue", instance="b"}
        values: 1x60
      - series: lockstock_queue_consumers{queue="stock.parked.queue", instance="a"}
        values: 0x60
    alert_rule_test:
      - {alertname: LockstockNoWorker, eval_time: 20m, exp_alerts: []}
      - alertname: LockstockNoWorker
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No worker consumes the release queue, so no stock is given back.

  - name: LockstockReleaseBacklog, where a stale view raises nothing
    interval: 1m
    input_series:
      - series: lockstock_broker_up{instance="a"}
        values: 1x60
      - series: lockstock_broker_up{instance="b"}
        values: 0x60
      - series: lockstock_queue_messages{queue="stock.release.stock.queue", instance="a"}
        values: 900x20 1100x39
      - series: lockstock_queue_messages{queue="stock.release.stock.queue", instance="b"}
        values: 5000x60
    alert_rule_test:
      - {alertname: LockstockReleaseBacklog, eval_time: 20m, exp_alerts: []}
      - alertname: LockstockReleaseBacklog
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Over 1,000 messages wait for the worker.

  - name: LockstockMessagesParked, where one is enough, but not in a stale view
    interval: 1m
    input_series:
      - series: lockstock_broker_up{instance="a"}
        values: 1x60
      - series: lockstock_broker_up{instance="b"}
        values: 0x60
      - series: lockstock_queue_messages{queue="stock.parked.queue", instance="a"}
        values: 0x20 1x39
      - series: lockstock_queue_messages{queue="stock.parked.queue", instance="b"}
        values: 1x60
      - series: lockstock_queue_messages{queue="stock.release.stock.queue", instance="a"}
        values: 5x60
    alert_rule_test:
      - {alertname: LockstockMessagesParked, eval_time: 20m, exp_alerts: []}
      - alertname: LockstockMessagesParked
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The worker has given up on some messages.

  - name: LockstockWorkerRequeueing, where a service's restart is let pass
    interval: 1m
    input_series:
      - series: lockstock_requeues_total
        values: 0x18 40x6 50+10x34
    alert_rule_test:
      - {alertname: LockstockWorkerRequeueing, eval_time: 20m, exp_alerts: []}
      - alertname: LockstockWorkerRequeueing
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The worker keeps putting messages back.

  - name: LockstockAbortsSurging, where a few in a busy shop, and cancellations, are let pass
    interval: 1m
    input_series:
      - series: lockstock_calls_total{method="lockstock.v1.OrderService/Submit", code="OK"}
        values: 0+100x60
      - series: lockstock_releases_total{cause="cancelled"}
        values: 0+50x60
      - series: lockstock_releases_total{cause="aborted"}
        values: 0+2x20 60+20x39
    alert_rule_test:
      - {alertname: LockstockAbortsSurging, eval_time: 20m, exp_alerts: []}
      - alertname: LockstockAbortsSurging
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Over 5% of Submits lock stock and then save no order.

  - name: LockstockWebhooksBehind, where the replica that stands by hides nothing
    interval: 1m
    input_series:
      - series: lockstock_webhook_lag_seconds{feed="order", instance="a"}
        values: 200x20 260+60x39
      - series: lockstock_webhook_lag_seconds{feed="order", instance="b"}
        values: 0x60
      - series: lockstock_webhook_lag_seconds{feed="stock", instance="a"}
        values: 0x60
    alert_rule_test:
      - {alertname: LockstockWebhooksBehind, eval_time: 20m, exp_alerts: []}
      - alertname: LockstockWebhooksBehind
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, feed: order}
            exp_annotations:
              summary: The webhooks of the order feed are over five minutes behind.

  - name: LockstockWebhooksFailing, where failures between deliveries are let pass
    interval: 1m
    input_series:
      - series: lockstock_webhook_failures_total{feed="order", instance="a"}
        values: 0+1x60
      - series: lockstock_webhook_events_total{feed="order", instance="a"}
        values: 0+5x20 100x39
      - series: lockstock_webhook_failures_total{feed="stock", instance="a"}
        values: 0x60
      - series: lockstock_webhook_events_total{feed="stock", instance="a"}
        values: 0x60
    alert_rule_test:
      - {alertname: LockstockWebhooksFailing, eval_time: 20m, exp_alerts: []}
      - alertname: LockstockWebhooksFailing
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, feed: order}
            exp_annotations:
              summary: No webhook of the order feed gets through.

  - name: LockstockWebhookGap, for one in a long run and one at a start, but not for an old one
    interval: 1m
    input_series:
      - series: process_start_time_seconds{instance="a"}
        values: -7200x60
      - series: lockstock_webhook_gaps_total{feed="order", instance="a"}
        values: 1x25 2x34
      - series: process_start_time_seconds{instance="b"}
        values: _x25 1500x35
      - series: lockstock_webhook_gaps_total{feed="stock", instance="b"}
        values: _x25 1x35
    alert_rule_test:
      - {alertname: LockstockWebhookGap, eval_time: 20m, exp_alerts: []}
      - alertname: LockstockWebhookGap
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: critical, feed: order}
            exp_annotations:
              summary: The receiver may have missed events of the order feed.
          - exp_labels: {severity: critical, feed: stock}
            exp_annotations:
              summary: The receiver may have missed events of the stock feed.

  - name: LockstockTokensFileFaulty, where a slip that is mended at once is let pass
    interval: 1m
    input_series:
      - series: lockstock_tokens_file_faults{instance="a"}
        values: 0x19 1 0x5 2x30
    alert_rule_test:
      - {alertname: LockstockTokensFileFaulty, eval_time: 20m, exp_alerts: []}
      - alertname: LockstockTokensFileFaulty
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: The replica at a cannot use all of its tokens file.

  - name: LockstockCertificateExpiring, for one that has 14 days and 30 minutes left at first
    interval: 1m
    input_series:
      - series: lockstock_certificate_expiry_timestamp_seconds{instance="a"}
        values: 1211400x60
    alert_rule_test:
      - {alertname: LockstockCertificateExpiring, eval_time: 20m, exp_alerts: []}
      - alertname: LockstockCertificateExpiring
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: The certificate in use at a has under 14 days left.

  - name: LockstockDatabaseHasNoSpare, where the restart of a node does not count
    interval: 1m
    input_series:
      - series: lockstock_database_spare_nodes{instance="a"}
        values: 1x17 0x3 1x5 0x30
      - series: lockstock_database_spare_nodes{instance="b"}
        values: 1x60
    alert_rule_test:
      - {alertname: LockstockDatabaseHasNoSpare, eval_time: 20m, exp_alerts: []}
      - alertname: LockstockDatabaseHasNoSpare
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: One more failure of a Galera node would stop the shop.

  - name: LockstockBrokerHasNoSpare, where one replica that cannot ask does not count
    interval: 1m
    input_series:
      - series: lockstock_broker_spare_nodes{instance="a"}
        values: 0x60
      - series: lockstock_broker_spare_nodes{instance="b"}
        values: 1x25 0x30
    alert_rule_test:
      - {alertname: LockstockBrokerHasNoSpare, eval_time: 20m, exp_alerts: []}
      - alertname: LockstockBrokerHasNoSpare
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: One more failure of a RabbitMQ node may stop a queue.

  - name: LockstockTwoWriters, where a failover does not count
    interval: 1m
    input_series:
      - series: lockstock_database_turns_total{instance="a"}
        values: 0x17 4x7 4+100x30
    alert_rule_test:
      - {alertname: LockstockTwoWriters, eval_time: 20m, exp_alerts: []}
      - alertname: LockstockTwoWriters
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The replicas write through different Galera nodes, and wait for each other.

  - name: LockstockClosedForRecovery
    interval: 1m
    input_series:
      - series: lockstock_recovering{instance="a"}
        values: 0x25 1x30
    alert_rule_test:
      - {alertname: LockstockClosedForRecovery, eval_time: 20m, exp_alerts: []}
      - alertname: LockstockClosedForRecovery
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Checkout is closed for a recovery.

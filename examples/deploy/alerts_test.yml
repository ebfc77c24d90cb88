# Each case lists every alert that fires. A sample comes each hour, so rules are evaluated on the hour.
rule_files: [alerts.yml]
evaluation_interval: 1h
tests:
  - name: healthy nights, with a few blocked turns and a short held queue
    interval: 1h
    input_series:
      - {series: 'dreamer_last_run_start_timestamp_seconds', values: '0+0x23 86400+0x23 172800+0x23'}
      - {series: 'dreamer_last_success_timestamp_seconds', values: '0+0x23 86400+0x23 172800+0x23'}
      - {series: 'dreamer_watermark_timestamp_seconds', values: '0+0x23 86400+0x23 172800+0x23'}
      - {series: 'dreamer_store_up', values: '1+0x71'}
      - {series: 'dreamer_last_run_ending{ending="failed"}', values: '0+0x71'}
      - {series: 'dreamer_last_run_ending{ending="unfinished"}', values: '0+0x71'}
      - {series: 'dreamer_last_run_proposals{outcome="blocked"}', values: '2+0x71'}
      - {series: 'dreamer_last_run_proposals{outcome="accepted"}', values: '900+0x71'}
      - {series: 'dreamer_last_run_outage', values: '0+0x71'}
      - {series: 'dreamer_last_run_collapsed', values: '0+0x71'}
      - {series: 'dreamer_parked_turns', values: '0+0x71'}
      - {series: 'dreamer_held_proposals', values: '5+0x71'}
      - {series: 'dreamer_held_oldest_timestamp_seconds', values: '0+0x71'}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 70h
        exp_samples: []
  - name: nothing reports
    interval: 1h
    input_series:
      - {series: 'up', values: '1+0x71'}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 27h
        exp_samples:
          - {labels: '{alertname="DreamerNoMetrics"}', value: 1}
  - name: the schedule has stopped
    interval: 1h
    input_series:
      - {series: 'dreamer_last_run_start_timestamp_seconds', values: '0+0x71'}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 37h
        exp_samples:
          - {labels: '{alertname="DreamerNotRunning"}', value: 1}
  - name: bad settings, no model or the wrong embedder
    interval: 1h
    input_series:
      - {series: 'dreamer_last_run_start_timestamp_seconds', values: '0+0x23 86400+0x23 172800+0x23'}
      - {series: 'dreamer_last_run_ending{ending="failed"}', values: '1+0x71'}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 1h
        exp_samples:
          - {labels: '{alertname="DreamerRunFailed"}', value: 1}
  - name: a run that is going on
    interval: 1h
    input_series:
      - {series: 'dreamer_last_run_start_timestamp_seconds', values: '0+0x23 86400+0x23 172800+0x23'}
      - {series: 'dreamer_last_run_ending{ending="unfinished"}', values: '1+0x71'}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 4h
        exp_samples: []
  - name: a run that was killed
    interval: 1h
    input_series:
      - {series: 'dreamer_last_run_start_timestamp_seconds', values: '0+0x23 86400+0x23 172800+0x23'}
      - {series: 'dreamer_last_run_ending{ending="unfinished"}', values: '1+0x71'}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 9h
        exp_samples:
          - {labels: '{alertname="DreamerRunNeverEnded"}', value: 1}
  - name: Langfuse gives short pages or hangs, night after night
    interval: 1h
    input_series:
      - {series: 'dreamer_last_run_start_timestamp_seconds', values: '0+0x23 86400+0x23 172800+0x23'}
      - {series: 'dreamer_last_success_timestamp_seconds', values: '0+0x71'}
      - {series: 'dreamer_watermark_timestamp_seconds', values: '0+0x71'}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 51h
        exp_samples:
          - {labels: '{alertname="DreamerNoSuccess"}', value: 1}
          - {labels: '{alertname="DreamerWatermarkStuck"}', value: 1}
  - name: every run since the first is partial
    interval: 1h
    input_series:
      - {series: 'dreamer_last_run_start_timestamp_seconds', values: '0+0x23 86400+0x23 172800+0x23'}
      - {series: 'dreamer_store_up', values: '1+0x71'}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 51h
        exp_samples:
          - {labels: '{alertname="DreamerNeverSucceeded"}', value: 1}
  - name: the model is down
    interval: 1h
    input_series:
      - {series: 'dreamer_last_run_start_timestamp_seconds', values: '0+0x23 86400+0x23 172800+0x23'}
      - {series: 'dreamer_last_run_outage', values: '1+0x71'}
      - {series: 'dreamer_last_run_proposals{outcome="blocked"}', values: '3+0x71'}
      - {series: 'dreamer_last_run_proposals{outcome="accepted"}', values: '0+0x71'}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 1h
        exp_samples:
          - {labels: '{alertname="DreamerModelDown"}', value: 1}
  - name: the first night of a model that answers in prose
    interval: 1h
    input_series:
      - {series: 'dreamer_last_run_start_timestamp_seconds', values: '0+0x23 86400+0x23 172800+0x23'}
      - {series: 'dreamer_last_run_outage', values: '0+0x71'}
      - {series: 'dreamer_last_run_proposals{outcome="blocked"}', values: '40+0x71'}
      - {series: 'dreamer_last_run_proposals{outcome="accepted"}', values: '0+0x71'}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 1h
        exp_samples:
          - {labels: '{alertname="DreamerAnswersUnusable"}', value: 1}
  - name: the fourth night, which is done and finds nothing to read
    interval: 1h
    input_series:
      - {series: 'dreamer_last_run_start_timestamp_seconds', values: '0+0x23 86400+0x23 172800+0x23'}
      - {series: 'dreamer_last_success_timestamp_seconds', values: '0+0x23 86400+0x23 172800+0x23'}
      - {series: 'dreamer_last_run_ending{ending="done"}', values: '1+0x71'}
      - {series: 'dreamer_parked_turns', values: '40+0x71'}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 70h
        exp_samples:
          - {labels: '{alertname="DreamerTurnsParked"}', value: 1}
  - name: a wrong environment, or renamed traces
    interval: 1h
    input_series:
      - {series: 'dreamer_last_run_start_timestamp_seconds', values: '0+0x23 86400+0x23 172800+0x23'}
      - {series: 'dreamer_last_run_collapsed', values: '1+0x71'}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 1h
        exp_samples:
          - {labels: '{alertname="DreamerTurnsCollapsed"}', value: 1}
  - name: nobody reads the held queue
    interval: 1h
    input_series:
      - {series: 'dreamer_last_run_start_timestamp_seconds', values: '0+0x23 86400+0x23 172800+0x23'}
      - {series: 'dreamer_held_proposals', values: '201+0x71'}
      - {series: 'dreamer_held_oldest_timestamp_seconds', values: '-86400+0x71'}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 49h
        exp_samples:
          - {labels: '{alertname="DreamerHeldQueueLarge"}', value: 1}
          - {labels: '{alertname="DreamerHeldTooLong"}', value: 1}
  - name: the store is out of reach
    interval: 1h
    input_series:
      - {series: 'dreamer_last_run_start_timestamp_seconds', values: '0+0x23 86400+0x23 172800+0x23'}
      - {series: 'dreamer_store_up', values: '0+0x71'}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 1h
        exp_samples:
          - {labels: '{alertname="DreamerStoreDown"}', value: 1}

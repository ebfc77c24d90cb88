# Prometheus alert rules, for a run each night. Add this file to rule_files, and scrape serve, a worker or the --metrics-file.
# After changing one: promtool test rules alerts_test.yml
groups:
  - name: dreamer
    rules:
      - alert: DreamerNoMetrics
        expr: absent(dreamer_last_run_start_timestamp_seconds)
        for: 26h
        annotations:
          summary: No run has ever reported. Check the schedule, and that its metrics are scraped.
      - alert: DreamerNotRunning
        expr: time() - dreamer_last_run_start_timestamp_seconds > 36 * 3600
        annotations:
          summary: No run has started for 36 hours. Check the schedule.
      - alert: DreamerRunFailed
        expr: dreamer_last_run_ending{ending="failed"} == 1
        annotations:
          summary: The last run failed or could not start. See dreamer runs, then dreamer doctor.
      - alert: DreamerRunNeverEnded
        expr: dreamer_last_run_ending{ending="unfinished"} == 1
        for: 8h
        annotations:
          summary: A run was killed or hangs. See its log, and run again.
      - alert: DreamerNoSuccess
        expr: time() - dreamer_last_success_timestamp_seconds > 50 * 3600
        annotations:
          summary: No run has been done for two nights. See dreamer runs.
      - alert: DreamerNeverSucceeded
        expr: dreamer_store_up == 1 unless dreamer_last_success_timestamp_seconds
        for: 50h
        annotations:
          summary: No run has ever been done. See dreamer runs.
      - alert: DreamerModelDown
        expr: dreamer_last_run_outage == 1
        annotations:
          summary: The model or the embedder was down during the last run. Run again when it is back.
      - alert: DreamerAnswersUnusable
        expr: >-
          dreamer_last_run_proposals{outcome="blocked"} > 0
          and ignoring (outcome) dreamer_last_run_proposals{outcome="accepted"} == 0
          unless ignoring (outcome) dreamer_last_run_outage == 1
        annotations:
          summary: The model answered, but nothing of it could be used. See dreamer backlog before the turns are parked.
      - alert: DreamerTurnsParked
        expr: dreamer_parked_turns > 0
        annotations:
          summary: Turns are parked. See dreamer backlog, mend the cause, then run --retry-rejected.
      - alert: DreamerTurnsCollapsed
        expr: dreamer_last_run_collapsed == 1
        annotations:
          summary: The last run read far fewer turns than the nights before. Check the Langfuse settings and mapping.
      - alert: DreamerWatermarkStuck
        expr: time() - dreamer_watermark_timestamp_seconds > 50 * 3600
        annotations:
          summary: Langfuse has not been read through for two nights. See dreamer runs and run --estimate.
      - alert: DreamerHeldTooLong
        expr: time() - dreamer_held_oldest_timestamp_seconds > 3 * 86400
        annotations:
          summary: Something has waited over three days for a person. See dreamer held list.
      - alert: DreamerHeldQueueLarge
        expr: dreamer_held_proposals > 200
        annotations:
          summary: Over 200 proposals wait for a person. See dreamer held list.
      - alert: DreamerStoreDown
        expr: dreamer_store_up == 0
        for: 10m
        annotations:
          summary: The store does not answer. See dreamer doctor.

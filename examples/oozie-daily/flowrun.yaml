# Two days of logs stand in for the cluster's.
paths:
  /data/logs: ./logs

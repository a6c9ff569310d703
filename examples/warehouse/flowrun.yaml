# What is true only of this machine. The server never sees this file.
params:
  dt: 2020-06-26
  db.password: example-only-1

paths:
  /home/etl/bin: ./bin

stubs:
  - {program: hive}
  - {program: hadoop}
  - {program: sqoop}
  - {program: import.sh, print: imported 1200 rows}
  - {job: quality_gate, output: {bad_rows: 0}}

scenarios:
  - name: a good night exports the report
    params: {dt: 2020-06-27}
    expect:
      status: SUCCEEDED
      jobs:
        import_orders: {command: /home/etl/bin/import.sh orders 2020-06-27}
        export_report: SUCCEEDED
        alert: CANCELLED

  - name: a failed gate raises the alert and exports nothing
    stubs: [{job: quality_gate, output: {bad_rows: 17}}]
    real: [alert]
    expect:
      jobs:
        alert: {status: SUCCEEDED, command: sh /home/etl/bin/alert.sh 2020-06-26 17}
        "dws_*": CANCELLED
        export_report: CANCELLED

  - name: an export that fails twice is retried
    stubs: [{job: export_report, fail: 2}]
    expect:
      status: SUCCEEDED
      jobs:
        export_report: {status: SUCCEEDED, attempts: 3}

  - name: an import that keeps failing fails the night
    stubs: [{job: import_users, fail: true}]
    expect:
      status: FAILED
      jobs:
        import_users: {status: FAILED, attempts: 3}
        export_report: CANCELLED

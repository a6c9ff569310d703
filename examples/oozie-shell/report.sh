#!/bin/sh
# Usage: report.sh DATE ROWS
awk -F, -v day="$1" -v rows="$2" '$1 == day { total += $3 } END { printf "%s: %d orders, %.2f in all\n", day, rows, total }' orders.csv

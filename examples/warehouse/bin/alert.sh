# Usage: alert.sh DATE BAD_ROWS
echo "$1: $2 bad rows, so tonight's report is held back"

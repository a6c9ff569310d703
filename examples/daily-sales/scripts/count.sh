# Usage: count.sh FILE. Children read the result as the property "rows".
set -eu
rows=$(awk 'END { print NR }' "$1")
echo "$rows orders"
echo "{\"rows\": $rows}" >"$JOB_OUTPUT_PROP_FILE"

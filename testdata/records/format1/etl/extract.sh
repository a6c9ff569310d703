echo extracted
echo a,b > rows.csv
rm scratch.txt
echo '{"rows": "42"}' > "$JOB_OUTPUT_PROP_FILE"

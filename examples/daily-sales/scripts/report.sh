# Usage: report.sh FOLDER
set -eu
awk -F, '
	FILENAME ~ /customers.csv$/ { region[$2] = $3; next }
	{ total[region[$2]] += $3 }
	END { for (name in total) printf "%-6s %7.2f\n", name, total[name] }
' "$1/customers.csv" "$1/orders.csv" | sort >"$1/report.txt"
cat "$1/report.txt"

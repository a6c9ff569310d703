# Usage: extract.sh TABLE DATE FOLDER
set -eu
mkdir -p "$3"
awk -F, -v day="$2" '$1 == day || $1 == "*"' "data/$1.csv" >"$3/$1.csv"
echo "wrote $3/$1.csv"

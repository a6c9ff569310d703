test "$1" = orders || exit 1
echo "$2 rows for $3 in $4: $(cat rows.csv)"
test -e scratch.txt || echo no scratch

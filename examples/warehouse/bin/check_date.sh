# Usage: check_date.sh DATE
case $1 in
[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]) echo "loading $1" ;;
*) echo "not a date: $1" && exit 1 ;;
esac

# Usage: connect.sh ATTEMPT
if [ "$1" = 0 ]; then
	echo "too many connections" >&2
	exit 1
fi
echo connected

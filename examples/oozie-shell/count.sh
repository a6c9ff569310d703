#!/bin/sh
# Usage: count.sh DATE. What it prints becomes the action's data.
echo "rows=$(grep -c "^$1," orders.csv)"

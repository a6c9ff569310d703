#!/bin/sh
echo "views on $1:"
sort views.log | uniq -c

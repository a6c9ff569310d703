INSERT OVERWRITE DIRECTORY '${output}'
SELECT customer, sum(amount) AS total FROM orders WHERE dt = '${day}' GROUP BY customer ORDER BY total DESC LIMIT 10;

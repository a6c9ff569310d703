module flowrun

go 1.26

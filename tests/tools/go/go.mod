module warm

go 1.20

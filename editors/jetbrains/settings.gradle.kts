rootProject.name = "cbc"

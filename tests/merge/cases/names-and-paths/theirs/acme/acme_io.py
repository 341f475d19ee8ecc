ACME_HOME = "~/.acme"

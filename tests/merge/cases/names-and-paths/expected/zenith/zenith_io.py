ZENITH_HOME = "~/.zenith"

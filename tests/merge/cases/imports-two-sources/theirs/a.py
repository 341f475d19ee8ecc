from tomllib import loads

"""`runtime adopt`: moves a fork whose engine code was ported by hand onto the runtime."""

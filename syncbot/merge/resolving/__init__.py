"""What the resolvers share. The resolvers themselves are in `resolvers/`."""

"""What the tests share: real databases, servers, browsers and commands."""

"""What `checker.properties` is made of: each property's definition, and two ways to test it."""

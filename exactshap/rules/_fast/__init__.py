"""Fast exact methods for any semivalue. Each is tested against the definition."""

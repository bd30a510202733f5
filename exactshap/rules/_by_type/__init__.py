"""What one player of each type is paid, when the numbers of players are symbols."""

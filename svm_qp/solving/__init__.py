"""How an answer is made: guess, finish, certify."""

"""What every algorithm is given and returns, and the one way to run it: `Method.fit`."""

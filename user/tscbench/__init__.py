"""How many cycles does this piece of Linux code take, and how sure are we?"""
